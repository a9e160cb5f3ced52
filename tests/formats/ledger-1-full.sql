BEGIN TRANSACTION;
CREATE TABLE batches (
    id integer primary key, flow text not null, site text not null, name text not null,
    columns text not null, keyed integer not null, finished real,
    unique (flow, site, name));
INSERT INTO "batches" VALUES(1,'pay','http://pay.example','','["amount", "day", "name", "note"]',0,NULL);
INSERT INTO "batches" VALUES(2,'pay','http://pay.example','keyed','["name"]',1,NULL);
CREATE TABLE rows (
    id integer primary key, batch integer not null references batches, key text not null,
    state text not null, label text not null, content text not null, why text not null,
    first integer not null, last integer not null, outputs text not null, run text not null, time real not null,
    unique (batch, key));
INSERT INTO "rows" VALUES(1,1,'a7a59aa86856b0657364241d86dc610c','done','12.50 | 2027-11-25 | Kay','54b93b6bfa9776bfddacd8e1ed5a69c9','',0,1,'{}','20261230-050751-b856d5',1.79860727251043987272e+09);
INSERT INTO "rows" VALUES(2,1,'c9b122f9d41561df9a0a28f2891e910e','done','12.50 | 2027-11-25 | Kay (#2)','54b93b6bfa9776bfddacd8e1ed5a69c9','',0,1,'{}','20261230-050751-b856d5',1.79860727257635402676e+09);
INSERT INTO "rows" VALUES(3,1,'d3036125009587b7c3d51caa468211af','done','3.00 | 2027-12-03 | Lee | late','18a6a23608f95f3b4f4a879de9f3d08d','',0,1,'{}','20261230-050751-b856d5',1.79860727264325165756e+09);
INSERT INTO "rows" VALUES(4,1,'0905fc4b1b88651dd442933850877d1c','done','7.10 | 2027-12-04 | Max | long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long lon…','b50a24582cc8568f2679716581993a7e','',0,1,'{}','20261230-050751-b856d5',1.79860727271002125739e+09);
INSERT INTO "rows" VALUES(5,1,'9096fc25ecbca3a3aae851e6c6a9e90f','failed','1 | 2027-12-05 | Too long','afcd16fdd3e03bf80813585399f921ea','The field took only a part of it.',0,0,'{}','20261230-050751-b856d5',1.79860727281803512572e+09);
INSERT INTO "rows" VALUES(6,2,'4cc0d9a84849e82c11dea923b9909474','done','Kay','54b93b6bfa9776bfddacd8e1ed5a69c9','',0,1,'{}','20261230-050753-89f6d1',1.79860727361192679406e+09);
INSERT INTO "rows" VALUES(7,2,'f15c85271f634e436bc1d9793eb69623','done','Lee','4b38b5dc9590a7c679363ea456dc7413','',0,1,'{}','20261230-050753-89f6d1',1.79860727369475030903e+09);
INSERT INTO "rows" VALUES(8,2,'63ce2e073bfcb9562ae25595cd25a8f4','failed','Too long','afcd16fdd3e03bf80813585399f921ea','The field took only a part of it.',0,0,'{}','20261230-050753-89f6d1',1.79860727382595729831e+09);
COMMIT;
PRAGMA user_version = 1;
