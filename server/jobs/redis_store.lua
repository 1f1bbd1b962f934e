-- The job store's operations, each atomic. ARGV is an operation's name, the daemon's name and its arguments.
--
--   rasterd:format     the format version
--   rasterd:job:ID     a hash: the job's record
--   rasterd:key:DIGEST the id of the job that has this idempotency key
--   rasterd:queue:N    a stream for each priority. An entry is pending in the group while its job runs.
--   rasterd:due        ids, scored by deadline or expiry
--   rasterd:endings    a stream of the ids of jobs that have ended
local FORMAT = 1
local QUEUED, RUNNING, DONE = 0, 1, 2
local GROUP, DUE, ENDINGS = 'daemons', 'rasterd:due', 'rasterd:endings'
local HIGHEST_PRIORITY = 2
-- A job that is handed back is marked as idle for this long, which no lease reaches.
local HANDED_BACK_MS = 1000000000
local daemon = ARGV[2]

local function job_key(id)
    return 'rasterd:job:' .. id
end

local function queue_key(priority)
    return 'rasterd:queue:' .. priority
end

local function as_map(list)
    local map = {}
    for i = 1, #list, 2 do
        map[list[i]] = list[i + 1]
    end
    return map
end

local function load_job(id)
    local job = as_map(redis.call('HGETALL', job_key(id)))
    return job.status and job
end

local function record(id)
    return redis.call('HMGET', job_key(id), 'id', 'status', 'priority', 'attempts', 'progress', 'created',
        'started', 'ended', 'due', 'fingerprint', 'error')
end

local function is_ours(job, attempt)
    return job and tonumber(job.status) == RUNNING and job.owner == daemon and job.attempts == attempt
end

-- The state of the queue's consumer group, if a job of this priority was ever added.
local function group_of(queue)
    return redis.call('EXISTS', queue) == 1 and as_map(redis.call('XINFO', 'GROUPS', queue)[1])
end

local function count_queued()
    local count = 0
    for priority = 0, HIGHEST_PRIORITY do
        local group = group_of(queue_key(priority))
        if group then
            count = count + redis.call('XLEN', queue_key(priority)) - group.pending
        end
    end
    return count
end

local function drop_entry(queue, entry)
    redis.call('XACK', queue, GROUP, entry)
    redis.call('XDEL', queue, entry)
end

-- Starts an attempt. An entry whose record is gone, as by eviction, is dropped.
local function start(queue, entry, id, now)
    if not load_job(id) then
        drop_entry(queue, entry)
        return 0
    end
    redis.call('HINCRBY', job_key(id), 'attempts', 1)
    redis.call('HSET', job_key(id), 'status', RUNNING, 'owner', daemon, 'started', now, 'progress', 0)
    return record(id)
end

local function forget_departed_daemons(queue)
    for _, fields in ipairs(redis.call('XINFO', 'CONSUMERS', queue, GROUP)) do
        local consumer = as_map(fields)
        if consumer.pending == 0 and consumer.name ~= daemon then
            redis.call('XGROUP', 'DELCONSUMER', queue, GROUP, consumer.name)
        end
    end
end

local function take_over(queue, lease_ms, most_attempts, now)
    for _, pending in ipairs(redis.call('XPENDING', queue, GROUP, 'IDLE', lease_ms, '-', '+', 100)) do
        local entry = redis.call('XRANGE', queue, pending[1], pending[1])[1]
        local id = entry and as_map(entry[2]).id or ''
        if tonumber(redis.call('HGET', job_key(id), 'attempts') or 0) <= most_attempts then
            redis.call('XCLAIM', queue, GROUP, daemon, lease_ms, pending[1], 'JUSTID')
            return start(queue, pending[1], id, now)
        end
    end
end

local operations = {}

function operations.check()
    return 1
end

function operations.add(id, priority, created, due, fingerprint, rank, key, limit, dry_run)
    local holder = key ~= '' and redis.call('GET', 'rasterd:key:' .. key)
    if holder and load_job(holder) then
        return record(holder)
    elseif count_queued() >= tonumber(limit) then
        return 0
    elseif dry_run == '1' then
        return 1
    end
    -- Redis checks its memory limit only at a script's first write.
    redis.call('SET', 'rasterd:format', FORMAT)
    local queue = queue_key(priority)
    if not group_of(queue) then
        redis.call('XGROUP', 'CREATE', queue, GROUP, '0', 'MKSTREAM')
    end
    local entry = redis.call('XADD', queue, '*', 'id', id, 'rank', rank)
    redis.call('HSET', job_key(id), 'id', id, 'status', QUEUED, 'priority', priority, 'attempts', 0,
        'created', created, 'due', due, 'fingerprint', fingerprint, 'key', key, 'entry', entry)
    redis.call('ZADD', DUE, due, id)
    if key ~= '' then
        redis.call('SET', 'rasterd:key:' .. key, id)
    end
    return 1
end

function operations.get(id)
    return load_job(id) and record(id) or 0
end

function operations.claim(lowest_priority, most_attempts, lease_ms, now)
    local best
    for priority = HIGHEST_PRIORITY, 0, -1 do
        local queue = queue_key(priority)
        local group = group_of(queue)
        local taken = group and group.pending > 0 and take_over(queue, lease_ms, tonumber(most_attempts), now)
        if taken then
            return taken
        end
        local entry = group and priority >= tonumber(lowest_priority) and
            redis.call('XRANGE', queue, '(' .. group['last-delivered-id'], '+', 'COUNT', 1)[1]
        local fields = entry and as_map(entry[2])
        if fields and (not best or tonumber(fields.rank) < best.rank) then
            best = {queue = queue, entry = entry[1], id = fields.id, rank = tonumber(fields.rank)}
        end
    end
    if not best then
        return 0
    end
    redis.call('XREADGROUP', 'GROUP', GROUP, daemon, 'COUNT', 1, 'STREAMS', best.queue, '>')
    forget_departed_daemons(best.queue)
    return start(best.queue, best.entry, best.id, now)
end

function operations.renew(id, attempt, progress)
    local job = load_job(id)
    if not is_ours(job, attempt) then
        return 0
    end
    redis.call('XCLAIM', queue_key(job.priority), GROUP, daemon, 0, job.entry, 'JUSTID')
    redis.call('HSET', job_key(id), 'progress', progress)
    return 1
end

function operations.release(id, attempt)
    local job = load_job(id)
    if not is_ours(job, attempt) then
        return 0
    end
    redis.call('XCLAIM', queue_key(job.priority), GROUP, daemon, 0, job.entry, 'IDLE', HANDED_BACK_MS, 'JUSTID')
    redis.call('HSET', job_key(id), 'status', QUEUED, 'attempts', attempt - 1, 'progress', 0, 'started', 0)
    return 1
end

function operations.finish(id, attempt, status, now, expires, problem)
    local job = load_job(id)
    if not job or tonumber(job.status) >= DONE or (attempt ~= '0' and not is_ours(job, attempt)) then
        return 0
    end
    drop_entry(queue_key(job.priority), job.entry)
    redis.call('HSET', job_key(id), 'status', status, 'ended', now, 'due', expires, 'error', problem)
    redis.call('ZADD', DUE, expires, id)
    redis.call('XADD', ENDINGS, 'MAXLEN', '~', 10000, '*', 'id', id)
    return 1
end

function operations.remove(id)
    local job = load_job(id)
    if job and tonumber(job.status) < DONE then
        return 0
    end
    redis.call('ZREM', DUE, id)
    return job and math.min(1, redis.call('DEL', job_key(id), 'rasterd:key:' .. job.key)) or 0
end

function operations.list_due(now, count)
    return redis.call('ZRANGEBYSCORE', DUE, '-inf', now, 'LIMIT', 0, count)
end

-- Gives the number that wait, the new cursor, and the ids that ended after `cursor`.
function operations.poll(cursor)
    if cursor == '' then
        local last = redis.call('XREVRANGE', ENDINGS, '+', '-', 'COUNT', 1)[1]
        cursor = last and last[1] or '0-0'
    end
    local reply = {count_queued(), cursor}
    for _, entry in ipairs(redis.call('XRANGE', ENDINGS, '(' .. cursor, '+')) do
        reply[2] = entry[1]
        table.insert(reply, as_map(entry[2]).id)
    end
    return reply
end

local format = tonumber(redis.call('GET', 'rasterd:format') or FORMAT)
if format > FORMAT then
    return redis.error_reply('FORMAT ' .. format)
end
return operations[ARGV[1]](unpack(ARGV, 3))
