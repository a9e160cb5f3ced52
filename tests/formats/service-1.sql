BEGIN TRANSACTION;
CREATE TABLE runs (
    id text primary key, key text unique, kind text not null, title text not null, accepted real not null,
    status text not null default 'queued', starts integer not null default 0, wrote integer not null default 0,
    cancelled integer not null default 0, approval text not null default '', picture text not null default '',
    progress text not null default '{}', error text not null default 'null',
    result text not null default 'null', request text not null);
INSERT INTO "runs" VALUES('0423c52f2f4cb469','order-7','run','notes',1.79819901791691493984e+09,'done',1,1,0,'','','{"steps": 7}','null','{"run": "20261225-114339-132538", "steps": [{"step": 1, "line": 2, "verb": "open", "status": "done", "ms": 276}, {"step": 2, "line": 3, "verb": "fill", "status": "done", "ms": 77}, {"step": 3, "line": 3, "verb": "fill", "status": "done", "ms": 36}, {"step": 4, "line": 4, "verb": "click", "status": "done", "ms": 173}, {"step": 5, "line": 5, "verb": "fill", "status": "done", "ms": 52}, {"step": 6, "line": 6, "verb": "click", "status": "done", "ms": 196}, {"step": 7, "line": 7, "verb": "get", "status": "done", "ms": 16}], "writes": [{"step": 6, "line": 6, "what": "POST /save", "state": "done"}], "healed": [], "outputs": {"receipt": "Saved one"}, "notes": []}','{"body": {"params": {"note": "one"}, "flow": "notes"}, "params": {"note": "one"}, "path": "/tmp/refrain-sample/work/notes.xml"}');
INSERT INTO "runs" VALUES('d291a4a80518ed57',NULL,'batch','notes',1.79819902288645744325e+09,'queued',0,0,0,'','','{}','null','null','{"body": {"flow": "notes", "rows": [{"note": "two"}]}, "params": {}, "path": "/tmp/refrain-sample/work/notes.xml"}');
CREATE INDEX by_status on runs (status);
COMMIT;
PRAGMA user_version = 1;
