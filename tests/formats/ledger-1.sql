BEGIN TRANSACTION;
CREATE TABLE batches (
    id integer primary key, flow text not null, site text not null, name text not null,
    columns text not null, keyed integer not null, finished real,
    unique (flow, site, name));
INSERT INTO "batches" VALUES(1,'flow','http://127.0.0.1:45293','','["note"]',0,NULL);
CREATE TABLE rows (
    id integer primary key, batch integer not null references batches, key text not null,
    state text not null, label text not null, content text not null, why text not null,
    first integer not null, last integer not null, outputs text not null, run text not null, time real not null,
    unique (batch, key));
INSERT INTO "rows" VALUES(1,1,'63ea88c7409875dca372345c76bef945','done','one','1b838e14e4fd263e2b9fe34beb1b0daf','',0,1,'{"receipt": "Saved one"}','20261225-115606-ffd6bf',1.79819976885313105585e+09);
INSERT INTO "rows" VALUES(2,1,'8b03cd8446870268a4e558f05935b465','failed','rejected two','334cf6a7f167cb3ddb881fbd2e31fedc','recordings/promoted/flow.xml:6: step 6, <click name="Save" effect="irreversible"/>
POST /save was answered with HTTP 422. The page says: "That is not allowed"
Page: http://127.0.0.1:45293/save "Notes"',1,1,'{}','20261225-115606-ffd6bf',1.79819977021534824377e+09);
INSERT INTO "rows" VALUES(3,1,'f48eb81c47adeb6f269031063a14481a','in doubt','landed three','1e7eb90fad037947747f26e403c974bd','recordings/promoted/flow.xml:6: step 6, <click name="Save" effect="irreversible"/>
POST /save was answered with HTTP 500.
Page: http://127.0.0.1:45293/save "Test"',1,1,'{}','20261225-115606-ffd6bf',1.79819977159911870961e+09);
COMMIT;
PRAGMA user_version = 1;
