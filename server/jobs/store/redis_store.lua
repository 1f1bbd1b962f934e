-- The job store's operations, each atomic. ARGV is an operation's name, the daemon's name, the server's run id
-- and the operation's arguments.
--
--   rasterd:format     the format version
--   rasterd:job:ID     a hash: the job's record
--   rasterd:key:DIGEST the id of the job that has this idempotency key
--   rasterd:queue:N    a stream for each priority. An entry is pending in the group once its job has started.
--   rasterd:due        ids, scored by deadline or expiry
--   rasterd:status:N   for each status, the time of creation and the id of its jobs, in lexical order
--   rasterd:endings    a stream of the ids of jobs that have ended
--   rasterd:sizes      a hash of the bytes that each job takes; rasterd:bytes is their sum
--   rasterd:wanted     a hash of the sizes of the results that wait for room
--   rasterd:volume     the name of the volume. It lapses when there are neither jobs nor daemons.
--   rasterd:rebuilt    the run id and the volume for which no record is missing
--   rasterd:rebuilders the daemons that are putting records back
local FORMAT = 1
local QUEUED, RUNNING, DONE, CANCELLED = 0, 1, 2, 4
local GROUP, DUE, ENDINGS = 'daemons', 'rasterd:due', 'rasterd:endings'
local SIZES, BYTES, WANTED = 'rasterd:sizes', 'rasterd:bytes', 'rasterd:wanted'
local VOLUME, REBUILT, REBUILDERS = 'rasterd:volume', 'rasterd:rebuilt', 'rasterd:rebuilders'
local HIGHEST_PRIORITY, ID_DIGITS, VOLUME_LEASE_MS, BATCH = 2, 32, 10000, 250
-- A job that is handed back is marked as idle for this long, which no lease reaches.
local HANDED_BACK_MS = 1000000000
local daemon, run_id = ARGV[2], ARGV[3]

-- Redis 7.2.4 would print a round number as 1e+9, which no command takes for an integer.
local function call(...)
    local words = {...}
    for i, word in ipairs(words) do
        words[i] = type(word) == 'number' and string.format('%.0f', word) or word
    end
    return redis.call(unpack(words))
end

-- Redis checks its memory limit only at a script's first write. This one changes nothing, and lets the jobs that
-- a full Redis has accepted go on.
local function ignore_memory_limit()
    call('DEL', 'rasterd:nothing')
end

local function job_key(id)
    return 'rasterd:job:' .. id
end

local function queue_key(priority)
    return 'rasterd:queue:' .. priority
end

local function status_key(status)
    return 'rasterd:status:' .. status
end

local function place(created, id)
    return string.format('%015.0f', created) .. id
end

local function as_map(list)
    local map = {}
    for i = 1, #list, 2 do
        map[list[i]] = list[i + 1]
    end
    return map
end

local function load_job(id)
    local job = as_map(call('HGETALL', job_key(id)))
    return job.status and job
end

local function record(id)
    local fields = call('HMGET', job_key(id), 'id', 'status', 'priority', 'attempts', 'progress', 'created',
        'started', 'ended', 'due', 'fingerprint', 'error', 'key')
    fields[13], fields[14] = call('HGET', SIZES, id), call('HGET', WANTED, id)
    return fields
end

local function is_ours(job, attempt)
    return job and tonumber(job.status) == RUNNING and job.owner == daemon and job.attempts == attempt
end

local function set_status(job, status, ...)
    call('ZREM', status_key(job.status), place(job.created, job.id))
    call('ZADD', status_key(status), 0, place(job.created, job.id))
    call('HSET', job_key(job.id), 'status', status, ...)
end

local function size_of(id)
    return tonumber(call('HGET', SIZES, id) or 0)
end

local function set_size(id, bytes)
    call('INCRBY', BYTES, bytes - size_of(id))
    call('HSET', SIZES, id, bytes)
end

local function used_bytes()
    return tonumber(call('GET', BYTES) or 0)
end

local function wanted_bytes()
    local sum = 0
    for _, bytes in ipairs(call('HVALS', WANTED)) do
        sum = sum + bytes
    end
    return sum
end

-- The state of the queue's consumer group, if a job of this priority was ever added.
local function group_of(queue)
    return call('EXISTS', queue) == 1 and as_map(call('XINFO', 'GROUPS', queue)[1])
end

local function count_queued()
    local count = call('HLEN', WANTED)
    for priority = 0, HIGHEST_PRIORITY do
        local group = group_of(queue_key(priority))
        if group then
            count = count + call('XLEN', queue_key(priority)) - group.pending
        end
    end
    return count
end

local function drop_entry(queue, entry)
    call('XACK', queue, GROUP, entry)
    call('XDEL', queue, entry)
end

local function key_holder(key)
    local id = key ~= '' and call('GET', 'rasterd:key:' .. key)
    return id and call('EXISTS', job_key(id)) == 1 and id
end

local function insert(status, id, key, bytes, priority, rank, created, due, fingerprint)
    call('HSET', job_key(id), 'id', id, 'status', status, 'priority', priority, 'attempts', 0,
        'created', created, 'due', due, 'fingerprint', fingerprint, 'key', key)
    if status == QUEUED then
        local queue = queue_key(priority)
        if not group_of(queue) then
            call('XGROUP', 'CREATE', queue, GROUP, '0', 'MKSTREAM')
        end
        call('HSET', job_key(id), 'entry', call('XADD', queue, '*', 'id', id, 'rank', rank))
    end
    call('ZADD', DUE, due, id)
    call('ZADD', status_key(status), 0, place(created, id))
    set_size(id, bytes)
    if key ~= '' then
        call('SET', 'rasterd:key:' .. key, id)
    end
    call('PERSIST', VOLUME)
end

-- Starts an attempt. An entry whose record is gone, as by eviction, is dropped.
local function start(queue, entry, id, now)
    local job = load_job(id)
    if not job or job.entry ~= entry then
        drop_entry(queue, entry)
        return 0
    end
    set_status(job, RUNNING, 'attempts', job.attempts + 1, 'owner', daemon, 'started', now, 'progress', 0)
    return record(id)
end

local function forget_departed_daemons(queue)
    for _, fields in ipairs(call('XINFO', 'CONSUMERS', queue, GROUP)) do
        local consumer = as_map(fields)
        if consumer.pending == 0 and consumer.name ~= daemon then
            call('XGROUP', 'DELCONSUMER', queue, GROUP, consumer.name)
        end
    end
end

-- Starts a job that was handed back, or whose daemon died.
local function take_over(queue, pending_count, lease_ms, has_room, most_attempts, now)
    for _, pending in ipairs(call('XPENDING', queue, GROUP, 'IDLE', lease_ms, '-', '+', pending_count)) do
        local entry = call('XRANGE', queue, pending[1], pending[1])[1]
        local id = entry and as_map(entry[2]).id or ''
        local status, attempts, retry = unpack(call('HMGET', job_key(id), 'status', 'attempts', 'retry'))
        if tonumber(attempts or 0) <= most_attempts and
            (status ~= '0' or has_room and tonumber(retry or 0) <= tonumber(now)) then
            call('XCLAIM', queue, GROUP, daemon, lease_ms, pending[1], 'JUSTID')
            return start(queue, pending[1], id, now)
        end
    end
end

local operations = {}

function operations.check()
    return 1
end

-- Gives the volume's name, whether there are jobs, and whether none can be missing.
function operations.attach(offer)
    local name, has_jobs = call('GET', VOLUME), call('EXISTS', DUE)
    if not name and offer ~= '' then
        ignore_memory_limit()
        call('SET', VOLUME, offer)
        call('DEL', REBUILT)
        name = offer
    end
    if name == offer and has_jobs == 0 and call('PTTL', VOLUME) < VOLUME_LEASE_MS / 2 then
        call('PEXPIRE', VOLUME, VOLUME_LEASE_MS)
    end
    local is_whole = not name or call('GET', REBUILT) == run_id .. name
    if not is_whole and name == offer then
        ignore_memory_limit()
        call('SADD', REBUILDERS, daemon .. run_id)
    end
    return {name or '', has_jobs, is_whole and 1 or 0}
end

-- Gives 0 if Redis has lost its data again since the daemon began.
function operations.mark_rebuilt(volume)
    if call('SREM', REBUILDERS, daemon .. run_id) == 1 then
        call('SET', REBUILT, run_id .. volume)
    end
    return call('GET', REBUILT) == run_id .. volume and 1 or 0
end

-- Checks a batch of one status's list, or for -1, of all the jobs. Gives the next cursor.
function operations.reindex(status, cursor)
    local set = status == '-1' and DUE or status_key(status)
    local batch = call('ZSCAN', set, cursor, 'COUNT', BATCH)
    for i = 1, #batch[2], 2 do
        local member = batch[2][i]
        local id = member:sub(-ID_DIGITS)
        local actual, created = unpack(call('HMGET', job_key(id), 'status', 'created'))
        ignore_memory_limit()
        if not actual then
            operations.remove(id)
        elseif set == DUE then
            call('ZADD', status_key(actual), 0, place(created, id))
        end
        if set ~= DUE and actual ~= status then
            call('ZREM', set, member)
        end
    end
    return batch[1]
end

function operations.add(queue_limit, quota, dry_run, id, key, bytes, ...)
    -- Another daemon may have restored it from its files.
    if load_job(id) then
        return 1
    elseif key_holder(key) then
        return record(key_holder(key))
    elseif used_bytes() + wanted_bytes() + bytes > tonumber(quota) then
        return -1
    elseif count_queued() >= tonumber(queue_limit) then
        return 0
    end
    -- This is where a Redis that is full or a replica refuses, before any file is written.
    call('SET', 'rasterd:format', FORMAT, 'NX')
    if dry_run == '0' then
        insert(QUEUED, id, key, bytes, ...)
    end
    return 1
end

function operations.restore(id, key, bytes, priority, rank, created, due, fingerprint, status, attempts, progress,
                            started, ended, problem)
    if load_job(id) or (key_holder(key) and tonumber(status) < DONE) then
        return 0
    end
    ignore_memory_limit()
    call('SET', 'rasterd:format', FORMAT, 'NX')
    insert(tonumber(status), id, key_holder(key) and '' or key, bytes, priority, rank, created, due, fingerprint)
    call('HSET', job_key(id), 'attempts', attempts, 'progress', progress, 'started', started, 'ended', ended,
        'error', problem)
    return 1
end

function operations.get(id)
    return load_job(id) and record(id) or 0
end

function operations.update(id, status, due, bytes)
    if call('HGET', job_key(id), 'status') ~= status then
        return 0
    end
    ignore_memory_limit()
    call('HSET', job_key(id), 'due', due)
    call('ZADD', DUE, due, id)
    set_size(id, bytes)
    return 1
end

function operations.claim(lowest_priority, most_attempts, only_retries, lease_ms, now)
    local best
    for priority = HIGHEST_PRIORITY, 0, -1 do
        local queue, has_room = queue_key(priority), priority >= tonumber(lowest_priority)
        local group = group_of(queue)
        local taken = group and group.pending > 0 and
            take_over(queue, group.pending, lease_ms, has_room, tonumber(most_attempts), now)
        if taken then
            return taken
        end
        local entry = group and has_room and only_retries == '0' and
            call('XRANGE', queue, '(' .. group['last-delivered-id'], '+', 'COUNT', 1)[1]
        local fields = entry and as_map(entry[2])
        if fields and (not best or tonumber(fields.rank) < best.rank) then
            best = {queue = queue, entry = entry[1], id = fields.id, rank = tonumber(fields.rank)}
        end
    end
    if not best then
        return 0
    end
    call('XREADGROUP', 'GROUP', GROUP, daemon, 'COUNT', 1, 'STREAMS', best.queue, '>')
    forget_departed_daemons(best.queue)
    return start(best.queue, best.entry, best.id, now)
end

function operations.renew(id, attempt, progress)
    local job = load_job(id)
    if not is_ours(job, attempt) then
        return 0
    end
    call('XCLAIM', queue_key(job.priority), GROUP, daemon, 0, job.entry, 'JUSTID')
    call('HSET', job_key(id), 'progress', progress)
    return 1
end

function operations.reserve(id, attempt, bytes, quota)
    local job, growth = load_job(id), math.max(0, bytes - size_of(id))
    if not is_ours(job, attempt) then
        return 0
    elseif growth > 0 and used_bytes() + growth > tonumber(quota) and (call('EXISTS', status_key(DONE)) == 1 or
        call('ZRANGE', status_key(RUNNING), 0, 0)[1] ~= place(job.created, id)) then
        return 0
    end
    call('HDEL', WANTED, id)
    set_size(id, size_of(id) + growth)
    return 1
end

function operations.release(id, attempt, bytes, wanted, retry)
    local job = load_job(id)
    if not is_ours(job, attempt) then
        return 0
    end
    call('XCLAIM', queue_key(job.priority), GROUP, daemon, 0, job.entry, 'IDLE', HANDED_BACK_MS, 'JUSTID')
    set_status(job, QUEUED, 'attempts', attempt - 1, 'progress', 0, 'started', 0, 'retry', retry)
    set_size(id, bytes)
    if wanted == '0' then
        call('HDEL', WANTED, id)
    else
        call('HSET', WANTED, id, wanted)
    end
    return 1
end

function operations.finish(id, attempt, status, now, expires, bytes, problem)
    local job = load_job(id)
    if not job or tonumber(job.status) >= DONE or (attempt ~= '0' and not is_ours(job, attempt)) then
        return 0
    end
    drop_entry(queue_key(job.priority), job.entry)
    set_status(job, status, 'ended', now, 'due', expires, 'error', problem)
    set_size(id, bytes)
    call('HDEL', WANTED, id)
    call('ZADD', DUE, expires, id)
    call('XADD', ENDINGS, 'MAXLEN', '~', 10000, '*', 'id', id)
    return 1
end

function operations.remove(id)
    local job = load_job(id)
    call('ZREM', DUE, id)
    set_size(id, 0)
    call('HDEL', SIZES, id)
    call('HDEL', WANTED, id)
    if not job then
        return 0
    elseif tonumber(job.status) < DONE then
        drop_entry(queue_key(job.priority), job.entry)
    end
    call('ZREM', status_key(job.status), place(job.created, id))
    call('DEL', job_key(id), 'rasterd:key:' .. job.key)
    return 1
end

function operations.list(wanted_status, after_ms, after_id, count)
    local places, records = {}, {}
    for status = QUEUED, CANCELLED do
        if wanted_status == '-1' or tonumber(wanted_status) == status then
            local first = '(' .. place(after_ms, after_id)
            for _, member in ipairs(call('ZRANGEBYLEX', status_key(status), first, '+', 'LIMIT', 0, count)) do
                table.insert(places, member)
            end
        end
    end
    table.sort(places)
    for i = 1, math.min(#places, tonumber(count)) do
        records[i] = record(places[i]:sub(-ID_DIGITS))
    end
    return records
end

function operations.list_due(now, count)
    return call('ZRANGEBYSCORE', DUE, '-inf', now, 'LIMIT', 0, count)
end

-- The last item is the error that a new job would meet, if any.
function operations.totals()
    local trial = redis.pcall('SET', 'rasterd:format', tostring(FORMAT), 'NX')
    return {count_queued(), used_bytes(), call('HLEN', WANTED), wanted_bytes(), trial and trial.err or ''}
end

-- Gives the new cursor, and the ids that ended after `cursor`.
function operations.poll(cursor)
    if cursor == '' then
        local last = call('XREVRANGE', ENDINGS, '+', '-', 'COUNT', 1)[1]
        cursor = last and last[1] or '0-0'
    end
    local reply = {cursor}
    for _, entry in ipairs(call('XRANGE', ENDINGS, '(' .. cursor, '+')) do
        reply[1] = entry[1]
        table.insert(reply, as_map(entry[2]).id)
    end
    return reply
end

local format = tonumber(call('GET', 'rasterd:format') or FORMAT)
if format > FORMAT then
    return redis.error_reply('FORMAT ' .. format)
end
return operations[ARGV[1]](unpack(ARGV, 4))
