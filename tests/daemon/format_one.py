"""Writes a data folder, and a SQLite or Redis store, as rasterd 0.1.0 does. This is the stored format's fixed
example: later releases must open it, so it does not follow their changes."""
import contextlib
import hashlib
import json
import os
import sqlite3
import struct
import time

QUEUED, RUNNING, DONE, FAILED, CANCELLED = range(5)
LOW, NORMAL, HIGH = range(3)
HOUR_MS, DAY_MS = 3600000, 86400000
HANDICAP_MS = {HIGH: 0, NORMAL: 30000, LOW: 120000}
DEAD_OWNER, DEAD_CONSUMER = 3468592686974799877, "a7c3f25367f6f9e1a762f4e452192dbd"

SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE jobs (id TEXT NOT NULL UNIQUE, status INTEGER NOT NULL DEFAULT 0,
  priority INTEGER NOT NULL, attempts INTEGER NOT NULL DEFAULT 0, progress INTEGER NOT NULL DEFAULT 0,
  created INTEGER NOT NULL, started INTEGER, ended INTEGER, due INTEGER NOT NULL,
  fingerprint TEXT NOT NULL, error TEXT, rank INTEGER NOT NULL, key TEXT UNIQUE, owner INTEGER);
CREATE INDEX jobs_in_line ON jobs (status, rank);
CREATE INDEX jobs_by_due ON jobs (due);
CREATE TABLE endings (sequence INTEGER PRIMARY KEY, id TEXT NOT NULL);
CREATE TRIGGER note_ending AFTER UPDATE OF ended ON jobs BEGIN
  INSERT INTO endings (id) VALUES (new.id);
  DELETE FROM endings WHERE sequence < (SELECT max(sequence) FROM endings) - 10000; END;
PRAGMA user_version = 1;
"""


def archive(body, entries):
    packed = b"".join(struct.pack("<cQ", kind, len(content)) + name.encode() + b"\0" + content + b"\0"
                      for kind, name, content in entries)
    return body + packed + struct.pack("<Q", len(body)) + b"rasterd\1"


def digest(*fields):
    return hashlib.sha256(b"".join(struct.pack("<Q", len(field)) + field for field in fields)).hexdigest()


class FormatOne:
    """Add assets and jobs, oldest job first, and then save."""

    def __init__(self, data_dir):
        self.data_dir, self.records = data_dir, []
        (data_dir / "jobs").mkdir(parents=True)

    def asset(self, content):
        path = self.data_dir / "assets" / hashlib.sha256(content).hexdigest()
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
        used = sum(-(-one.stat().st_size // 4096) * 4096 for one in path.parent.iterdir())
        (self.data_dir / "assets.ledger").write_bytes(struct.pack("=3Q", 1, used, path.parent.stat().st_mtime_ns))
        return path

    def job(self, status, scene, age_ms, parts=None, pins=(), key=None, image=None, error=None):
        job, body, parts = os.urandom(16).hex(), json.dumps(scene).encode(), parts or {}
        created = int(time.time() * 1000) - age_ms + len(self.records)
        priority = ["low", "normal", "high"].index(scene["job"].get("priority", "normal"))
        record = {"id": job, "status": status, "priority": priority, "attempts": 0, "created": created,
                  "due": created + min(scene["job"].get("timeout_ms", HOUR_MS), HOUR_MS), "fingerprint": ""}
        if key:
            fields = [field for name, content in parts.items() for field in (name.encode(), content)]
            record |= {"key": digest(key.encode()), "fingerprint": digest(body, *fields, b"")}
        if status in (RUNNING, DONE, FAILED):
            record |= {"attempts": 1, "started": created + 40, "progress": 0}
        if status >= DONE:
            record |= {"ended": created + 50, "due": created + 50 + DAY_MS}
        if error:
            record["error"] = json.dumps(error)
        self.records.append(record)

        folder = self.data_dir / "jobs" / job
        if status < DONE:
            self.write(folder / "request", archive(body, [(b"p", *part) for part in parts.items()]), created)
            for asset in pins:
                os.link(asset, folder / asset.name)
        elif status == DONE:
            entries = [(b"t", "", b"image/png"), (b"e", "", b"11dbce055997cf33"),
                       (b"h", "Rasterd-Width", b"2"), (b"h", "Rasterd-Height", b"2"),
                       (b"h", "Rasterd-Warning", b"something was approximated"), (b"s", "queue", b"40.284"),
                       (b"s", "parse", b"0.124"), (b"s", "render", b"0.173"), (b"s", "encode", b"0.211")]
            self.write(folder / "result", archive(image, entries), record["ended"])
        return job

    @staticmethod
    def write(path, content, time_ms):
        path.parent.mkdir()
        path.write_bytes(content)
        os.utime(path, ns=(time_ms * 1000000,) * 2)

    def save(self, redis):
        """To Redis if there is one, else to SQLite."""
        if redis:
            redis.command("SET", "rasterd:format", "1")
            for record in self.records:
                self.save_to_redis(redis, record)
            return
        (self.data_dir / "jobs.lock").touch()
        with contextlib.closing(sqlite3.connect(self.data_dir / "jobs.db")) as database, database:
            database.executescript(SCHEMA)
            for record in self.records:
                row = record | {"rank": record["created"] + HANDICAP_MS[record["priority"]],
                                "owner": DEAD_OWNER if record["attempts"] else None}
                database.execute(f"INSERT INTO jobs ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})",
                                 list(row.values()))
                database.execute("UPDATE jobs SET ended = ended WHERE id = ? AND status >= 2", [record["id"]])

    @staticmethod
    def save_to_redis(redis, record):
        def command(*words):
            return redis.command(*map(str, words))

        job, queue = record["id"], f"rasterd:queue:{record['priority']}"
        if command("EXISTS", queue) == "0":
            command("XGROUP", "CREATE", queue, "daemons", 0, "MKSTREAM")
        entry = command("XADD", queue, "*", "id", job, "rank", record["created"] + HANDICAP_MS[record["priority"]])
        fields = {"key": "", "entry": entry} | record
        if record["attempts"]:
            fields["owner"] = DEAD_CONSUMER
            command("XREADGROUP", "GROUP", "daemons", DEAD_CONSUMER, "COUNT", 1, "STREAMS", queue, ">")
            command("XCLAIM", queue, "daemons", DEAD_CONSUMER, 0, entry, "TIME", record["started"], "JUSTID")
        if record["status"] >= DONE:
            fields.setdefault("error", "")
            command("XACK", queue, "daemons", entry)
            command("XDEL", queue, entry)
            command("XADD", "rasterd:endings", "*", "id", job)
        command("HSET", f"rasterd:job:{job}", *(word for field in fields.items() for word in field))
        command("ZADD", "rasterd:due", record["due"], job)
        if fields["key"]:
            command("SET", f"rasterd:key:{fields['key']}", job)
