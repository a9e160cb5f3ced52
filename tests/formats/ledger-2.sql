BEGIN TRANSACTION;
CREATE TABLE "batches" (
        id integer primary key, flow text not null, site text not null, name text not null,
        columns text not null, keyed integer not null, finished real,
        variant text not null, by_value integer not null, identity text not null, shared text not null,
        unique (flow, site, name, variant));
INSERT INTO "batches" VALUES(1,'pay','http://pay.example','','["amount", "day", "name", "note"]',0,NULL,'month = May',1,'{"paths": ["/jobs/flow.xml"], "steps": "2101f85d99369c252163e0ac9acfd9cb", "writes": ["save"], "fields": ["name"], "requests": []}','{"note": null, "day": null, "amount": null, "name": null, "month": "May"}');
INSERT INTO "batches" VALUES(2,'pay','http://pay.example','keyed','["name"]',1,NULL,'month = May',1,'{"paths": ["/jobs/flow.xml"], "steps": "2101f85d99369c252163e0ac9acfd9cb", "writes": ["save"], "fields": ["name"], "requests": []}','{"amount": null, "name": null, "day": null, "month": "May"}');
CREATE TABLE rows (
        id integer primary key, batch integer not null references batches, key text not null,
        state text not null, label text not null, content text not null, why text not null,
        first integer not null, last integer not null, outputs text not null, run text not null, time real not null, row_values text not null default 'null', files text not null default '[]', output_rows text not null default 'null',
        unique (batch, key));
INSERT INTO "rows" VALUES(1,1,'a69681cf3e3936324a9b25902e15d0cf','done','12.50 | 2027-11-25 | Kay','6b0a779276823f5a3ba056bc48d75a2f','',0,1,'{}','20261230-050754-7830b1',1.79860727517971277235e+09,'{"month": "May", "name": "Kay", "amount": "12.50", "day": "2027-11-25"}','[]','null');
INSERT INTO "rows" VALUES(2,1,'2635001543b013ce93ef48185c617a0d','done','12.50 | 2027-11-25 | Kay (#2)','6b0a779276823f5a3ba056bc48d75a2f','',0,1,'{}','20261230-050754-7830b1',1798607275.28043,'{"month": "May", "name": "Kay", "amount": "12.50", "day": "2027-11-25"}','[]','null');
INSERT INTO "rows" VALUES(3,1,'44c05dcb5639091a23710db388d3a8de','done','3.00 | 2027-12-03 | Lee | late','dd0727e469a40ed9ce7a56f69bf439cb','',0,1,'{}','20261230-050754-7830b1',1798607275.37971,'{"month": "May", "name": "Lee", "amount": "3.00", "day": "2027-12-03", "note": "late"}','[]','null');
INSERT INTO "rows" VALUES(4,1,'88b42fbf38a1e1c15069d3b0e6eea6b4','done','7.10 | 2027-12-04 | Max | long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long lon…','bad62a317a0c6ca90135b973e0c66d64','',0,1,'{}','20261230-050754-7830b1',1.79860727547805690764e+09,'{"month": "May", "name": "Max", "amount": "7.10", "day": "2027-12-04", "note": "long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long end"}','[]','null');
INSERT INTO "rows" VALUES(5,1,'9096fc25ecbca3a3aae851e6c6a9e90f','failed','1 | 2027-12-05 | Too long','504dbd308304dcdb96aedd2432fad400','The field took only a part of it.',0,0,'{}','20261230-050754-7830b1',1.79860727560080289845e+09,'{}','[]','null');
INSERT INTO "rows" VALUES(6,2,'4cc0d9a84849e82c11dea923b9909474','done','Kay','6b0a779276823f5a3ba056bc48d75a2f','',0,1,'{}','20261230-050755-81082a',1.798607276713073492e+09,'{"month": "May", "name": "Kay", "amount": "12.50", "day": "2027-11-25"}','[]','null');
INSERT INTO "rows" VALUES(7,2,'f15c85271f634e436bc1d9793eb69623','done','Lee','a0bf7d6c424ac6a1ba5b9ebe3f3497d7','',0,1,'{}','20261230-050755-81082a',1.79860727679643750192e+09,'{"month": "May", "name": "Lee", "amount": "3.00", "day": "2027-12-03"}','[]','null');
INSERT INTO "rows" VALUES(8,2,'63ce2e073bfcb9562ae25595cd25a8f4','failed','Too long','504dbd308304dcdb96aedd2432fad400','The field took only a part of it.',0,0,'{}','20261230-050755-81082a',1.79860727693277549742e+09,'{}','[]','null');
COMMIT;
PRAGMA user_version = 2;
