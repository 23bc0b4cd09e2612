BEGIN TRANSACTION;
CREATE TABLE desdl_crawls (
	run INTEGER NOT NULL, 
	seal TEXT NOT NULL, 
	tally JSON NOT NULL, 
	page_limit INTEGER, 
	next_send DOUBLE NOT NULL, 
	session_version INTEGER NOT NULL, 
	examiner BIGINT, 
	PRIMARY KEY (run), 
	FOREIGN KEY(run) REFERENCES desdl_runs (id) ON DELETE CASCADE
);
INSERT INTO "desdl_crawls" VALUES(3,'5158a718a6f662de90895bdfea847de3:5d902ddae88206da2c5853b7a8ad8903','{"invoked": 4, "skipped": 0, "done": 2, "failed": 0, "pages": 2, "matched/0": 1, "matched/1": 3, "matched/2": 3, "health\u001fpages\u001fshelves": 1, "health\u001fsample\u001fhttp://127.0.0.1:37485/?token=[secret]\u001fpage\u001fshelves": 1, "held": 0, "matched/3": 1, "records/shop": 8, "health\u001fpages\u001fshelf": 1, "health\u001fsample\u001fhttp://127.0.0.1:37485/0\u001fpage\u001fshelf": 1, "health\u001fgiving\u001fshelf\u001fshop": 1, "health\u001fcells\u001fshelf\u001fshop\u001f\u001f": 8, "health\u001fsample\u001fhttp://127.0.0.1:37485/0\u001fshape\u001fshelf\u001fshop\u001f\u001f": 1, "health\u001fcells\u001fshelf\u001fshop\u001fshelf\u001ftext": 8, "health\u001fsample\u001fhttp://127.0.0.1:37485/0\u001fshape\u001fshelf\u001fshop\u001fshelf\u001ftext": 1, "health\u001fcells\u001fshelf\u001fshop\u001fname\u001ftext": 8, "health\u001fsample\u001fhttp://127.0.0.1:37485/0\u001fshape\u001fshelf\u001fshop\u001fname\u001ftext": 1, "health\u001fcells\u001fshelf\u001fshop\u001fmaker\u001ftext": 8, "health\u001fsample\u001fhttp://127.0.0.1:37485/0\u001fshape\u001fshelf\u001fshop\u001fmaker\u001ftext": 1, "health\u001fcells\u001fshelf\u001fshop\u001fcolour\u001ftext": 8, "health\u001fsample\u001fhttp://127.0.0.1:37485/0\u001fshape\u001fshelf\u001fshop\u001fcolour\u001ftext": 1, "health\u001fcells\u001fshelf\u001fshop\u001fprice\u001fnumber": 8, "health\u001fsample\u001fhttp://127.0.0.1:37485/0\u001fshape\u001fshelf\u001fshop\u001fprice\u001fnumber": 1, "health\u001fsample\u001fhttp://127.0.0.1:37485/0\u001fhas\u001fshelf\u001fshop\u001f\u001fcolour\u001fmaker\u001fname\u001fprice\u001fshelf": 1}',NULL,0.0,1,NULL);
CREATE TABLE desdl_decisions (
	id INTEGER NOT NULL, 
	one TEXT NOT NULL, 
	other TEXT NOT NULL, 
	same BOOLEAN NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (one, other)
);
INSERT INTO "desdl_decisions" VALUES(1,'north:1','south:2',0);
CREATE TABLE desdl_entries_1 (
	id INTEGER NOT NULL, 
	oid INTEGER NOT NULL, 
	run INTEGER NOT NULL, 
	since INTEGER NOT NULL, 
	page TEXT, 
	pattern TEXT, 
	address BIGINT, 
	"key" BIGINT, 
	original INTEGER, 
	copies INTEGER, 
	first_id INTEGER, 
	until INTEGER, 
	replaces INTEGER, 
	replaced BOOLEAN, 
	PRIMARY KEY (id), 
	FOREIGN KEY(oid) REFERENCES "shop" ("OID")
);
INSERT INTO "desdl_entries_1" VALUES(49,1,2,1,'http://127.0.0.1:37485/0','shelf.oep.json v2',6017023185237614758,4231740324633742697,NULL,NULL,2,NULL,NULL,NULL);
INSERT INTO "desdl_entries_1" VALUES(50,3,2,1,'http://127.0.0.1:37485/0','shelf.oep.json v2',6017023185237614758,-1144815899825974256,NULL,NULL,4,NULL,NULL,NULL);
INSERT INTO "desdl_entries_1" VALUES(51,5,2,1,'http://127.0.0.1:37485/0','shelf.oep.json v2',6017023185237614758,3739160489810894675,NULL,NULL,6,NULL,NULL,NULL);
INSERT INTO "desdl_entries_1" VALUES(52,7,2,1,'http://127.0.0.1:37485/0','shelf.oep.json v2',6017023185237614758,1696884336793626161,NULL,NULL,8,NULL,NULL,NULL);
INSERT INTO "desdl_entries_1" VALUES(53,9,2,1,'http://127.0.0.1:37485/0','shelf.oep.json v2',6017023185237614758,5163749437638556761,NULL,NULL,10,NULL,NULL,NULL);
INSERT INTO "desdl_entries_1" VALUES(54,11,2,1,'http://127.0.0.1:37485/0','shelf.oep.json v2',6017023185237614758,2845462080390908661,NULL,NULL,12,NULL,NULL,NULL);
INSERT INTO "desdl_entries_1" VALUES(55,13,2,1,'http://127.0.0.1:37485/0','shelf.oep.json v2',6017023185237614758,-22979493711531011,NULL,NULL,14,NULL,NULL,NULL);
INSERT INTO "desdl_entries_1" VALUES(56,15,2,1,'http://127.0.0.1:37485/0','shelf.oep.json v2',6017023185237614758,-5412499917235708849,NULL,NULL,16,NULL,NULL,NULL);
INSERT INTO "desdl_entries_1" VALUES(57,17,2,1,'http://127.0.0.1:37485/1','shelf.oep.json v2',-3253879953117206408,-8284514419643823794,NULL,NULL,18,NULL,NULL,NULL);
INSERT INTO "desdl_entries_1" VALUES(58,19,2,1,'http://127.0.0.1:37485/1','shelf.oep.json v2',-3253879953117206408,8069258552076923724,NULL,NULL,20,NULL,NULL,NULL);
INSERT INTO "desdl_entries_1" VALUES(59,21,2,1,'http://127.0.0.1:37485/1','shelf.oep.json v2',-3253879953117206408,-793075979375817395,NULL,NULL,22,NULL,NULL,NULL);
INSERT INTO "desdl_entries_1" VALUES(60,23,2,1,'http://127.0.0.1:37485/1','shelf.oep.json v2',-3253879953117206408,1833512215909792031,NULL,NULL,24,NULL,NULL,NULL);
INSERT INTO "desdl_entries_1" VALUES(61,25,2,1,'http://127.0.0.1:37485/1','shelf.oep.json v2',-3253879953117206408,-5386901588338131043,NULL,NULL,26,NULL,NULL,NULL);
INSERT INTO "desdl_entries_1" VALUES(62,27,2,1,'http://127.0.0.1:37485/1','shelf.oep.json v2',-3253879953117206408,-5842708136374910430,NULL,NULL,28,NULL,NULL,NULL);
INSERT INTO "desdl_entries_1" VALUES(63,29,2,1,'http://127.0.0.1:37485/1','shelf.oep.json v2',-3253879953117206408,4297941076978106774,NULL,NULL,30,NULL,NULL,NULL);
INSERT INTO "desdl_entries_1" VALUES(64,31,2,1,'http://127.0.0.1:37485/1','shelf.oep.json v2',-3253879953117206408,-4028987344676680057,NULL,NULL,32,NULL,NULL,NULL);
INSERT INTO "desdl_entries_1" VALUES(65,33,2,1,'http://127.0.0.1:37485/2','shelf.oep.json v2',4677157275417180046,7939799798151700551,NULL,NULL,34,NULL,NULL,NULL);
INSERT INTO "desdl_entries_1" VALUES(66,35,2,1,'http://127.0.0.1:37485/2','shelf.oep.json v2',4677157275417180046,126594208654413009,NULL,NULL,36,NULL,NULL,NULL);
INSERT INTO "desdl_entries_1" VALUES(67,37,2,1,'http://127.0.0.1:37485/2','shelf.oep.json v2',4677157275417180046,-2944130071446795078,NULL,NULL,38,NULL,NULL,NULL);
INSERT INTO "desdl_entries_1" VALUES(68,39,2,1,'http://127.0.0.1:37485/2','shelf.oep.json v2',4677157275417180046,511384098682402089,NULL,NULL,40,NULL,NULL,NULL);
INSERT INTO "desdl_entries_1" VALUES(69,41,2,1,'http://127.0.0.1:37485/2','shelf.oep.json v2',4677157275417180046,-8957741154639330602,NULL,NULL,42,NULL,NULL,NULL);
INSERT INTO "desdl_entries_1" VALUES(70,43,2,1,'http://127.0.0.1:37485/2','shelf.oep.json v2',4677157275417180046,1812413994633474438,NULL,NULL,44,NULL,NULL,NULL);
INSERT INTO "desdl_entries_1" VALUES(71,45,2,1,'http://127.0.0.1:37485/2','shelf.oep.json v2',4677157275417180046,-3563923964329102611,NULL,NULL,46,NULL,NULL,NULL);
INSERT INTO "desdl_entries_1" VALUES(72,47,2,1,'http://127.0.0.1:37485/2','shelf.oep.json v2',4677157275417180046,-8717460982050762607,NULL,NULL,48,NULL,NULL,NULL);
INSERT INTO "desdl_entries_1" VALUES(73,1,3,3,'http://127.0.0.1:37485/0','shelf.oep.json v2',6017023185237614758,4231740324633742697,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "desdl_entries_1" VALUES(74,3,3,3,'http://127.0.0.1:37485/0','shelf.oep.json v2',6017023185237614758,-1144815899825974256,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "desdl_entries_1" VALUES(75,5,3,3,'http://127.0.0.1:37485/0','shelf.oep.json v2',6017023185237614758,3739160489810894675,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "desdl_entries_1" VALUES(76,7,3,3,'http://127.0.0.1:37485/0','shelf.oep.json v2',6017023185237614758,1696884336793626161,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "desdl_entries_1" VALUES(77,9,3,3,'http://127.0.0.1:37485/0','shelf.oep.json v2',6017023185237614758,5163749437638556761,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "desdl_entries_1" VALUES(78,11,3,3,'http://127.0.0.1:37485/0','shelf.oep.json v2',6017023185237614758,2845462080390908661,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "desdl_entries_1" VALUES(79,13,3,3,'http://127.0.0.1:37485/0','shelf.oep.json v2',6017023185237614758,-22979493711531011,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "desdl_entries_1" VALUES(80,15,3,3,'http://127.0.0.1:37485/0','shelf.oep.json v2',6017023185237614758,-5412499917235708849,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE desdl_failures (
	id INTEGER NOT NULL, 
	run INTEGER, 
	address TEXT NOT NULL, 
	cause TEXT NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(run) REFERENCES desdl_runs (id) ON DELETE CASCADE
);
CREATE TABLE desdl_format (
	version INTEGER NOT NULL, 
	publications INTEGER NOT NULL, 
	PRIMARY KEY (version)
);
INSERT INTO "desdl_format" VALUES(1,2);
CREATE TABLE desdl_invocations (
	run INTEGER, 
	state INTEGER NOT NULL, 
	depth INTEGER NOT NULL, 
	fingerprint TEXT, 
	mark TEXT, 
	address TEXT, 
	parent TEXT, 
	payload BLOB, 
	scene TEXT, 
	deaths INTEGER NOT NULL, 
	worker INTEGER, 
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	FOREIGN KEY(run) REFERENCES desdl_runs (id) ON DELETE CASCADE
);
INSERT INTO "desdl_invocations" VALUES(3,2,0,'4fa89873d0bbe80b42c9de1813112416',NULL,NULL,NULL,NULL,NULL,0,NULL,12);
INSERT INTO "desdl_invocations" VALUES(3,2,1,'1859cdcb61a3064788d9e126b7df5384',NULL,NULL,NULL,NULL,NULL,0,NULL,13);
INSERT INTO "desdl_invocations" VALUES(3,0,1,'c2ee62e183a44fb189a14eb361dfa14a',NULL,'http://127.0.0.1:37485/1','http://127.0.0.1:37485/?token=[secret]',X'92E92B2813027D8ECDF9D721BCC1FD4B3CA0BD64828CA6A256E5BEB6DB38331B4877190BAEBC29551E09CCC1A18D8E88BA10F1803D42E94F7A140FFE9B4FF00653A27A2B2B1696C330B03C3CFF2FFD69D7B149C2BE6FAA49137C0E162620DAA0DA581E751F114C7D2207AF6115E43222864AA382CAD4845057F294B9181CD235DFF43758948AFA82164579EFA185C47C243FB8EB09C6446044A82A5E9B605C3DDF3BE31C41C87BECECAA8F82DE9BACAAFAE578EAB3B44B28B1B26530A4AFABE74929AEA0EF36D7D195F6A0525F93372F053A648DE636',NULL,0,NULL,14);
INSERT INTO "desdl_invocations" VALUES(3,0,1,'cfd8aacaa56a1ea996b581415e006cd8',NULL,'http://127.0.0.1:37485/2','http://127.0.0.1:37485/?token=[secret]',X'DB6CD80D58C02D4C0923D4837F0EE2E0E5A3479EBDC9DA385E1675852DB9DA32563C9E81C4AE6E0CBF7465E03522A8E6DC8D38A896DA5D122EC3194124C38BD55279D00C686EE61CCB3300C286BCBDE973AB3AEE9833D3C5D11F227BAAC415E30D4DEA5172774E09A4EAB5C8E3375DA9398DA06CDFA004898A7A4845FDD3DD637896BCA8A6F1CFD00BB24681185499061FF89D8DC2FCE1E9613214E8BC849EE571FD90956F1CDBBE4BB86AA535F0E9DF4C98F66CE858D2A1C98FC6067CE7138AE5B6784784FD88359081E44A21CAC50C145A7015580B',NULL,0,NULL,15);
CREATE TABLE desdl_patterns (
	site TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	file TEXT NOT NULL, 
	parent INTEGER, 
	text TEXT NOT NULL, 
	run INTEGER NOT NULL, 
	created DATETIME NOT NULL, 
	note TEXT NOT NULL, 
	rolled_back BOOLEAN NOT NULL, 
	PRIMARY KEY (site, version)
);
INSERT INTO "desdl_patterns" VALUES('shop',1,'shelf.oep.json',NULL,'{
  "format": "oe-pattern",
  "version": 1,
  "scheme": "(name: atom, maker: atom, colour: atom, price: atom)",
  "types": {
    "price": "price"
  },
  "landmarks": [
    "tr.name-row"
  ],
  "rows": [
    {
      "css": ".name-row"
    }
  ],
  "columns": [
    {
      "atom": "name",
      "rules": [
        {
          "css": ".name"
        }
      ]
    },
    {
      "atom": "maker",
      "rules": [
        {
          "css": "span",
          "after": {
            "text": "Maker:",
            "apart": 0
          }
        }
      ]
    },
    {
      "atom": "colour",
      "rules": [
        {
          "css": "span",
          "after": {
            "text": "Colour:",
            "apart": 0
          }
        }
      ]
    },
    {
      "atom": "price",
      "rules": [
        {
          "css": ".price"
        }
      ]
    }
  ]
}
',1,'2026-12-25 16:06:17.245058','the file beside the script',0);
INSERT INTO "desdl_patterns" VALUES('shop',2,'shelf.oep.json',1,'{
  "format": "oe-pattern",
  "version": 1,
  "scheme": "(name: atom, maker: atom, colour: atom, price: atom)",
  "types": {
    "price": "price"
  },
  "landmarks": [
    "article.card"
  ],
  "rows": [
    {
      "css": "article"
    }
  ],
  "columns": [
    {
      "atom": "name",
      "rules": [
        {
          "css": "h3"
        }
      ]
    },
    {
      "atom": "maker",
      "rules": [
        {
          "css": ".by"
        }
      ]
    },
    {
      "atom": "colour",
      "rules": [
        {
          "css": ".hue"
        }
      ]
    },
    {
      "atom": "price",
      "rules": [
        {
          "css": "strong"
        }
      ]
    }
  ]
}
',2,'2026-12-25 16:06:20.336518','learned from 3 changed pages, checked on 8 objects',0);
CREATE TABLE desdl_run_tables (
	run INTEGER NOT NULL, 
	table_id INTEGER NOT NULL, 
	"key" JSON NOT NULL, 
	PRIMARY KEY (run, table_id), 
	FOREIGN KEY(run) REFERENCES desdl_runs (id), 
	FOREIGN KEY(table_id) REFERENCES desdl_tables (id)
);
INSERT INTO "desdl_run_tables" VALUES(1,1,'["name"]');
INSERT INTO "desdl_run_tables" VALUES(2,1,'["name"]');
INSERT INTO "desdl_run_tables" VALUES(3,1,'["name"]');
CREATE TABLE desdl_runs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	site TEXT NOT NULL, 
	parameters JSON NOT NULL, 
	scope TEXT NOT NULL, 
	script_hash TEXT NOT NULL, 
	state TEXT NOT NULL, 
	started DATETIME NOT NULL, 
	ended DATETIME, 
	report JSON NOT NULL, 
	publication INTEGER, 
	published DATETIME, 
	limited BOOLEAN NOT NULL, 
	accepted BOOLEAN NOT NULL, 
	pruned BOOLEAN NOT NULL
);
INSERT INTO "desdl_runs" VALUES(1,'shop','{}','87329167f68048c3aa35cc6e47428aa1','3a7e3ad8a69cbb404dbc52d7c9726780828327b326fb958be440638137c4552f','published','2026-12-25 16:06:17.092118','2026-12-25 16:06:17.388649','{"tally": {"invoked": 4, "skipped": 0, "done": 4, "failed": 0, "pages": 4, "matched/0": 1, "matched/1": 3, "matched/2": 3, "health\u001fpages\u001fshelves": 1, "health\u001fsample\u001fhttp://127.0.0.1:37485/?token=[secret]\u001fpage\u001fshelves": 1, "held": 0, "matched/3": 3, "records/shop": 24, "health\u001fpages\u001fshelf": 3, "health\u001fsample\u001fhttp://127.0.0.1:37485/0\u001fpage\u001fshelf": 1, "health\u001fgiving\u001fshelf\u001fshop": 3, "health\u001fcells\u001fshelf\u001fshop\u001f\u001f": 24, "health\u001fsample\u001fhttp://127.0.0.1:37485/0\u001fshape\u001fshelf\u001fshop\u001f\u001f": 1, "health\u001fcells\u001fshelf\u001fshop\u001fshelf\u001ftext": 24, "health\u001fsample\u001fhttp://127.0.0.1:37485/0\u001fshape\u001fshelf\u001fshop\u001fshelf\u001ftext": 1, "health\u001fcells\u001fshelf\u001fshop\u001fname\u001ftext": 24, "health\u001fsample\u001fhttp://127.0.0.1:37485/0\u001fshape\u001fshelf\u001fshop\u001fname\u001ftext": 1, "health\u001fcells\u001fshelf\u001fshop\u001fmaker\u001ftext": 24, "health\u001fsample\u001fhttp://127.0.0.1:37485/0\u001fshape\u001fshelf\u001fshop\u001fmaker\u001ftext": 1, "health\u001fcells\u001fshelf\u001fshop\u001fcolour\u001ftext": 24, "health\u001fsample\u001fhttp://127.0.0.1:37485/0\u001fshape\u001fshelf\u001fshop\u001fcolour\u001ftext": 1, "health\u001fcells\u001fshelf\u001fshop\u001fprice\u001fnumber": 24, "health\u001fsample\u001fhttp://127.0.0.1:37485/0\u001fshape\u001fshelf\u001fshop\u001fprice\u001fnumber": 1, "health\u001fsample\u001fhttp://127.0.0.1:37485/0\u001fhas\u001fshelf\u001fshop\u001f\u001fcolour\u001fmaker\u001fname\u001fprice\u001fshelf": 1}, "failures": [], "health": [{"table": "shop", "column": "shelf", "problem": null, "sample_url": null, "fill": 1.0, "fill_before": null, "shape": "text", "shape_before": null}, {"table": "shop", "column": "name", "problem": null, "sample_url": null, "fill": 1.0, "fill_before": null, "shape": "text", "shape_before": null}, {"table": "shop", "column": "maker", "problem": null, "sample_url": null, "fill": 1.0, "fill_before": null, "shape": "text", "shape_before": null}, {"table": "shop", "column": "colour", "problem": null, "sample_url": null, "fill": 1.0, "fill_before": null, "shape": "text", "shape_before": null}, {"table": "shop", "column": "price", "problem": null, "sample_url": null, "fill": 1.0, "fill_before": null, "shape": "number", "shape_before": null}], "repairs": [], "changes": {"shop": {"records": 24, "added": 24, "changed": 0, "removed": 0, "removals_withheld": 0, "sharing_key": 0}}}',1,'2026-12-25 16:06:17.407966',0,0,0);
INSERT INTO "desdl_runs" VALUES(2,'shop','{}','87329167f68048c3aa35cc6e47428aa1','3a7e3ad8a69cbb404dbc52d7c9726780828327b326fb958be440638137c4552f','published','2026-12-25 16:06:19.675838','2026-12-25 16:06:20.440321','{"tally": {"invoked": 7, "skipped": 0, "done": 7, "failed": 0, "pages": 4, "matched/0": 1, "matched/1": 3, "matched/2": 3, "health\u001fpages\u001fshelves": 1, "health\u001fsample\u001fhttp://127.0.0.1:37485/?token=[secret]\u001fpage\u001fshelves": 1, "held": 0, "health\u001fpages\u001fshelf": 3, "health\u001fsample\u001fhttp://127.0.0.1:37485/0\u001fpage\u001fshelf": 1, "repaired": 1, "examined": 1, "reread/2": 3, "matched/3": 3, "records/shop": 24, "health\u001fgiving\u001fshelf\u001fshop": 3, "health\u001fcells\u001fshelf\u001fshop\u001f\u001f": 24, "health\u001fsample\u001fhttp://127.0.0.1:37485/0\u001fshape\u001fshelf\u001fshop\u001f\u001f": 1, "health\u001fcells\u001fshelf\u001fshop\u001fshelf\u001ftext": 24, "health\u001fsample\u001fhttp://127.0.0.1:37485/0\u001fshape\u001fshelf\u001fshop\u001fshelf\u001ftext": 1, "health\u001fcells\u001fshelf\u001fshop\u001fname\u001ftext": 24, "health\u001fsample\u001fhttp://127.0.0.1:37485/0\u001fshape\u001fshelf\u001fshop\u001fname\u001ftext": 1, "health\u001fcells\u001fshelf\u001fshop\u001fmaker\u001ftext": 24, "health\u001fsample\u001fhttp://127.0.0.1:37485/0\u001fshape\u001fshelf\u001fshop\u001fmaker\u001ftext": 1, "health\u001fcells\u001fshelf\u001fshop\u001fcolour\u001ftext": 24, "health\u001fsample\u001fhttp://127.0.0.1:37485/0\u001fshape\u001fshelf\u001fshop\u001fcolour\u001ftext": 1, "health\u001fcells\u001fshelf\u001fshop\u001fprice\u001fnumber": 24, "health\u001fsample\u001fhttp://127.0.0.1:37485/0\u001fshape\u001fshelf\u001fshop\u001fprice\u001fnumber": 1, "health\u001fsample\u001fhttp://127.0.0.1:37485/0\u001fhas\u001fshelf\u001fshop\u001f\u001fcolour\u001fmaker\u001fname\u001fprice\u001fshelf": 1}, "failures": [], "health": [{"table": "shop", "column": "shelf", "problem": null, "sample_url": null, "fill": 1.0, "fill_before": 1.0, "shape": "text", "shape_before": "text"}, {"table": "shop", "column": "name", "problem": null, "sample_url": null, "fill": 1.0, "fill_before": 1.0, "shape": "text", "shape_before": "text"}, {"table": "shop", "column": "maker", "problem": null, "sample_url": null, "fill": 1.0, "fill_before": 1.0, "shape": "text", "shape_before": "text"}, {"table": "shop", "column": "colour", "problem": null, "sample_url": null, "fill": 1.0, "fill_before": 1.0, "shape": "text", "shape_before": "text"}, {"table": "shop", "column": "price", "problem": null, "sample_url": null, "fill": 1.0, "fill_before": 1.0, "shape": "number", "shape_before": "number"}], "repairs": [{"pattern": "shelf.oep.json", "version": 2, "reread": 3, "note": "learned from 3 changed pages, checked on 8 objects; 3 pages reread"}], "changes": {"shop": {"records": 24, "added": 0, "changed": 0, "removed": 0, "removals_withheld": 0, "sharing_key": 0}}}',2,'2026-12-25 16:06:20.465601',0,0,0);
INSERT INTO "desdl_runs" VALUES(3,'shop','{}','87329167f68048c3aa35cc6e47428aa1','3a7e3ad8a69cbb404dbc52d7c9726780828327b326fb958be440638137c4552f','running','2026-12-25 16:06:24.216332',NULL,'{}',NULL,NULL,0,0,0);
CREATE TABLE desdl_scenes (
	run INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	payload BLOB NOT NULL, 
	PRIMARY KEY (run, name), 
	FOREIGN KEY(run) REFERENCES desdl_runs (id) ON DELETE CASCADE
);
CREATE TABLE desdl_session (
	run INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	payload BLOB NOT NULL, 
	PRIMARY KEY (run, name), 
	FOREIGN KEY(run) REFERENCES desdl_runs (id) ON DELETE CASCADE
);
INSERT INTO "desdl_session" VALUES(3,'f19883e99e438a7ad85468d86e59c1df',1,X'A07495A9B574474E311DCF316A0F8230E35E7DEC81B16D71A275B9C18719DB001C436138BF31E3AC7F21667945B7C9045BC566F57711A71EE30AEE888BB1F97FA9A747F0AE1B8689B11068AC74F208DF5100705A83AAEDE4F04ADABEAC22');
CREATE TABLE desdl_tables (
	id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	mapping JSON NOT NULL, 
	stamp TEXT NOT NULL, 
	next_id BIGINT NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (name)
);
INSERT INTO "desdl_tables" VALUES(1,'shop','{"root": {"column": "shop", "is_list": false, "name": "shop", "variants": [["name", "maker", "colour", "price", "shelf", "_currency"]], "given": null, "fields": [{"column": "shelf", "kind": "text", "name": "shelf"}, {"column": "name", "kind": "text", "name": "name"}, {"column": "maker", "kind": "text", "name": "maker"}, {"column": "colour", "kind": "text", "name": "colour"}, {"column": "price", "kind": "number", "name": "price"}, {"column": "_currency", "kind": "json", "name": "_currency"}], "children": []}, "view": "shop_current"}','6d65c9add9eb4ad7',81);
CREATE TABLE desdl_visits (
	run INTEGER NOT NULL, 
	address BIGINT NOT NULL, 
	parent BIGINT, 
	outcome TEXT NOT NULL
);
INSERT INTO "desdl_visits" VALUES(2,6807594988250062693,NULL,'read');
INSERT INTO "desdl_visits" VALUES(2,6017023185237614758,6807594988250062693,'read');
INSERT INTO "desdl_visits" VALUES(2,-3253879953117206408,6807594988250062693,'read');
INSERT INTO "desdl_visits" VALUES(2,4677157275417180046,6807594988250062693,'read');
INSERT INTO "desdl_visits" VALUES(2,6017023185237614758,6807594988250062693,'read');
INSERT INTO "desdl_visits" VALUES(2,-3253879953117206408,6807594988250062693,'read');
INSERT INTO "desdl_visits" VALUES(2,4677157275417180046,6807594988250062693,'read');
INSERT INTO "desdl_visits" VALUES(3,6807594988250062693,NULL,'read');
INSERT INTO "desdl_visits" VALUES(3,6017023185237614758,6807594988250062693,'read');
CREATE TABLE desdl_workers (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	run INTEGER, 
	node TEXT NOT NULL, 
	process INTEGER NOT NULL, 
	job TEXT, 
	heartbeat DOUBLE NOT NULL, 
	patience DOUBLE NOT NULL, 
	share INTEGER NOT NULL, 
	FOREIGN KEY(run) REFERENCES desdl_runs (id) ON DELETE CASCADE
);
CREATE TABLE "shop" (
	"OID" INTEGER NOT NULL, 
	_digest BLOB NOT NULL, 
	"shelf" TEXT, 
	"name" TEXT, 
	"maker" TEXT, 
	"colour" TEXT, 
	"price" NUMERIC, 
	"_currency" TEXT, 
	CONSTRAINT desdl_542c46701c3c3706_oid PRIMARY KEY ("OID")
);
INSERT INTO "shop" VALUES(1,X'7F5D18661F16C42132AD6800EE57E68F','x','Copper Whisk','Pell','Teal',38.74,'{"price": "$"}');
INSERT INTO "shop" VALUES(3,X'BEF5973EC25066EEDC02FA70EA2C13E6','x','Gilded Trowel','Sonique','Moss',75.05,'{"price": "$"}');
INSERT INTO "shop" VALUES(5,X'F903CB219A64CB5E24248A5106F2DA99','x','Amber Kettle','Oakum','Slate',81.28,'{"price": "$"}');
INSERT INTO "shop" VALUES(7,X'0EF03FBC2B5928FEE5DF949189F8CC5A','x','Copper Lantern','Pell','Crimson',64.24,'{"price": "$"}');
INSERT INTO "shop" VALUES(9,X'780087D24EE2790C073A2A2A40F98C58','x','Gilded Satchel','Torvik','Ochre',34.45,'{"price": "$"}');
INSERT INTO "shop" VALUES(11,X'ADDF62F58B1600C2047C6353622B11BE','x','Brisk Whisk','Brightwater','Ochre',18.41,'{"price": "$"}');
INSERT INTO "shop" VALUES(13,X'6DEE80C6D06934F258385AC8A5874854','x','Brisk Lantern','Pell','Slate',86.11,'{"price": "$"}');
INSERT INTO "shop" VALUES(15,X'AFAF579A76E4F9C5DFCB0862B1CC828F','x','Elder Mirror','Torvik','Crimson',52.17,'{"price": "$"}');
INSERT INTO "shop" VALUES(17,X'C357BCD094A2A1AF28287EC64A961086','x','Frosted Lantern','Pell','Teal',24.34,'{"price": "$"}');
INSERT INTO "shop" VALUES(19,X'E96F946C2C8F5723D1BB81060D53E733','x','Ivory Satchel','Pell','Crimson',32.02,'{"price": "$"}');
INSERT INTO "shop" VALUES(21,X'58ED20836D9AE15497E185BA1BB82565','x','Amber Whisk','Oakum','Slate',29.9,'{"price": "$"}');
INSERT INTO "shop" VALUES(23,X'B0C1074314D23087FD83119F4D95B40F','x','Hollow Lantern','Sonique','Crimson',11.42,'{"price": "$"}');
INSERT INTO "shop" VALUES(25,X'7CB3326425D1C9D89A495F46EFD86BF8','x','Brisk Mirror','Brightwater','Teal',56.4,'{"price": "$"}');
INSERT INTO "shop" VALUES(27,X'54852B8AB33C52484D1116D4800B23B4','x','Ivory Kettle','Torvik','Slate',86.37,'{"price": "$"}');
INSERT INTO "shop" VALUES(29,X'C66B3AA877141E97E61A299A7F7F0B3C','x','Elder Trowel','Pell','Crimson',16.26,'{"price": "$"}');
INSERT INTO "shop" VALUES(31,X'4D2E626BD2AF9831C298CFB588DC1F58','x','Frosted Whisk','Oakum','Teal',49.22,'{"price": "$"}');
INSERT INTO "shop" VALUES(33,X'9C0E4F61C459254B7CAAA26714A23328','x','Hollow Whisk','Sonique','Teal',14.94,'{"price": "$"}');
INSERT INTO "shop" VALUES(35,X'C3BBF3796BF7E258663D64C47B3F3C4D','x','Amber Trowel','Brightwater','Slate',78.01,'{"price": "$"}');
INSERT INTO "shop" VALUES(37,X'BBAF6C81CCFA5522C142710578BECC89','x','Ivory Lantern','Torvik','Crimson',61.85,'{"price": "$"}');
INSERT INTO "shop" VALUES(39,X'A306914F2E798EA29F94D2450A041025','x','Dusky Mirror','Norda','Crimson',63.23,'{"price": "$"}');
INSERT INTO "shop" VALUES(41,X'D27AC1B5627C6B8E99290C1497C1AAA4','x','Copper Satchel','Haldane','Moss',24.18,'{"price": "$"}');
INSERT INTO "shop" VALUES(43,X'357F1B1566D99F5A061D83D4FA20A7A9','x','Gilded Whisk','Sonique','Teal',40.75,'{"price": "$"}');
INSERT INTO "shop" VALUES(45,X'47A39FBF2FBE818D2D33726A248C3643','x','Dusky Lantern','Oakum','Slate',26.19,'{"price": "$"}');
INSERT INTO "shop" VALUES(47,X'26C14F4B8691FAF012BE13D74CB46762','x','Gilded Mirror','Brightwater','Ochre',70.19,'{"price": "$"}');
CREATE INDEX ix_desdl_runs_scope ON desdl_runs (scope);
CREATE INDEX ix_desdl_runs_site ON desdl_runs (site);
CREATE INDEX ix_desdl_visits_run ON desdl_visits (run);
CREATE INDEX desdl_invocations_by_worker ON desdl_invocations (worker) WHERE worker IS NOT NULL;
CREATE INDEX desdl_invocations_by_fingerprint ON desdl_invocations (fingerprint) WHERE fingerprint IS NOT NULL;
CREATE INDEX desdl_invocations_in_order ON desdl_invocations (run, state, depth DESC, id);
CREATE INDEX desdl_invocations_by_mark ON desdl_invocations (mark) WHERE mark IS NOT NULL;
CREATE UNIQUE INDEX desdl_542c46701c3c3706_owner ON "shop" (_digest);
CREATE INDEX desdl_entries_1_run ON desdl_entries_1 (until, run);
CREATE UNIQUE INDEX desdl_entries_1_oid ON desdl_entries_1 (oid, run);
CREATE VIEW "shop_current" AS SELECT "shop"."OID", desdl_runs.site AS _site, desdl_entries_1.page AS _page, desdl_entries_1.since AS _run, desdl_entries_1.pattern AS _pattern, "shop"."shelf", "shop"."name", "shop"."maker", "shop"."colour", "shop"."price", "shop"."_currency" 
FROM desdl_entries_1 JOIN "shop" ON desdl_entries_1.oid = "shop"."OID" JOIN desdl_runs ON desdl_runs.id = desdl_entries_1.run 
WHERE desdl_entries_1.until IS NULL AND desdl_runs.publication IS NOT NULL;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('desdl_runs',3);
INSERT INTO "sqlite_sequence" VALUES('desdl_invocations',15);
INSERT INTO "sqlite_sequence" VALUES('desdl_workers',3);
COMMIT;
