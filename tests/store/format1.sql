-- A database of format version 1. Later releases must go on reading it, so never edit it.
BEGIN TRANSACTION;
CREATE TABLE "ProductList" (
	"OID" INTEGER NOT NULL,
	_digest BLOB NOT NULL, "Store" TEXT,
	CONSTRAINT desdl_18dc62f4316e579a_oid PRIMARY KEY ("OID")
);
INSERT INTO "ProductList" VALUES(1,X'DDF3B648C15D0A6E5F6579721FD237DB','Music');
INSERT INTO "ProductList" VALUES(4,X'48ED496B669E3E5E3D6D4F051B64489A','Books');
INSERT INTO "ProductList" VALUES(11,X'CE4CC16E51F02D314757FD634A1BD183','Auctions');
CREATE TABLE "ProductList_Info1" (
	"OID" INTEGER NOT NULL,
	"REF" INTEGER NOT NULL,
	"Title" TEXT,
	"Artist" TEXT,
	"AudioType" TEXT,
	CONSTRAINT desdl_7c784a7f5f4a4404_oid PRIMARY KEY ("OID"),
	CONSTRAINT desdl_7c784a7f5f4a4404_parent FOREIGN KEY("REF") REFERENCES "ProductList" ("OID") ON DELETE CASCADE
);
INSERT INTO "ProductList_Info1" VALUES(2,1,'Ram','McCartney','CD');
CREATE TABLE "ProductList_Info2" (
	"OID" INTEGER NOT NULL,
	"REF" INTEGER NOT NULL,
	"Title" TEXT,
	"BookType" TEXT,
	CONSTRAINT desdl_95cc6283bd3eb3b5_oid PRIMARY KEY ("OID"),
	CONSTRAINT desdl_95cc6283bd3eb3b5_parent FOREIGN KEY("REF") REFERENCES "ProductList" ("OID") ON DELETE CASCADE
);
INSERT INTO "ProductList_Info2" VALUES(5,4,'Blackbird','Hardcover');
INSERT INTO "ProductList_Info2" VALUES(8,4,'The Firm','Paperback');
CREATE TABLE "ProductList_Info2_Authors1" (
	"OID" INTEGER NOT NULL,
	"REF" INTEGER NOT NULL,
	"Authors" TEXT,
	CONSTRAINT desdl_9b0bb5ab87d34f47_oid PRIMARY KEY ("OID"),
	CONSTRAINT desdl_9b0bb5ab87d34f47_parent FOREIGN KEY("REF") REFERENCES "ProductList_Info2" ("OID") ON DELETE CASCADE
);
INSERT INTO "ProductList_Info2_Authors1" VALUES(6,5,'McCartney');
INSERT INTO "ProductList_Info2_Authors1" VALUES(7,5,'Mitchell');
INSERT INTO "ProductList_Info2_Authors1" VALUES(9,8,'Grisham');
CREATE TABLE "ProductList_Info3" (
	"OID" INTEGER NOT NULL,
	"REF" INTEGER NOT NULL,
	"Item" TEXT,
	"Bid" NUMERIC,
	"Time" TEXT,
	CONSTRAINT desdl_7dc3e52286a606a6_oid PRIMARY KEY ("OID"),
	CONSTRAINT desdl_7dc3e52286a606a6_parent FOREIGN KEY("REF") REFERENCES "ProductList" ("OID") ON DELETE CASCADE
);
INSERT INTO "ProductList_Info3" VALUES(12,11,'Poster',26.99,'2 days');
CREATE TABLE "Shop" (
	"OID" INTEGER NOT NULL,
	_digest BLOB NOT NULL,
	"Name" TEXT,
	"Price" NUMERIC,
	CONSTRAINT desdl_dd0e674301b76272_oid PRIMARY KEY ("OID")
);
INSERT INTO "Shop" VALUES(1,X'D467D2611F41F4F1CF0B7ABEE7A7DFCB','a',9.99);
INSERT INTO "Shop" VALUES(3,X'6CA401BD843CF87DACACFABEF6FA447D','b',1);
INSERT INTO "Shop" VALUES(5,X'E4825386EBD1FE6F67C50F4CCAD63138','b',1);
INSERT INTO "Shop" VALUES(7,X'F08FC284D54113770183129D8F5E2FBC','a',8.5);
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
	FOREIGN KEY(oid) REFERENCES "ProductList" ("OID")
);
INSERT INTO "desdl_entries_1" VALUES(3,1,1,1,NULL,NULL,-1970711489451281740,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "desdl_entries_1" VALUES(10,4,1,1,NULL,NULL,-1970711489451281740,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "desdl_entries_1" VALUES(13,11,1,1,NULL,NULL,-1970711489451281740,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE desdl_entries_2 (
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
	FOREIGN KEY(oid) REFERENCES "Shop" ("OID")
);
INSERT INTO "desdl_entries_2" VALUES(2,1,2,2,'/',NULL,-4667936858883809904,-3466718163777521484,NULL,NULL,NULL,3,NULL,1);
INSERT INTO "desdl_entries_2" VALUES(8,7,3,3,'/',NULL,-4667936858883809904,-3466718163777521484,NULL,NULL,NULL,NULL,1,NULL);
INSERT INTO "desdl_entries_2" VALUES(9,3,3,2,'/',NULL,-4667936858883809904,5818021237741368094,NULL,1,4,NULL,NULL,NULL);
INSERT INTO "desdl_entries_2" VALUES(10,5,3,2,'/',NULL,-4667936858883809904,5818021237741368094,3,NULL,6,NULL,NULL,NULL);
CREATE TABLE desdl_format (
	version INTEGER NOT NULL,
	publications INTEGER NOT NULL,
	PRIMARY KEY (version)
);
INSERT INTO "desdl_format" VALUES(1,3);
CREATE TABLE desdl_run_tables (
	run INTEGER NOT NULL,
	table_id INTEGER NOT NULL,
	"key" JSON NOT NULL,
	PRIMARY KEY (run, table_id),
	FOREIGN KEY(run) REFERENCES desdl_runs (id),
	FOREIGN KEY(table_id) REFERENCES desdl_tables (id)
);
INSERT INTO "desdl_run_tables" VALUES(1,1,'[]');
INSERT INTO "desdl_run_tables" VALUES(2,2,'["Name"]');
INSERT INTO "desdl_run_tables" VALUES(3,2,'["Name"]');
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
INSERT INTO "desdl_runs" VALUES(1,'file','{"table": "ProductList"}','aed1a3bbdc6060fcc257524aac7494e3','','published','2026-12-25 13:19:13.926884','2026-12-25 13:19:13.951985','{"changes": {"ProductList": {"records": 3, "added": 3, "changed": 0, "removed": 0, "removals_withheld": 0, "sharing_key": 0}}}',1,'2026-12-25 13:19:13.961780',0,0,0);
INSERT INTO "desdl_runs" VALUES(2,'shop','{}','87329167f68048c3aa35cc6e47428aa1','hash','published','2026-12-25 13:19:13.963080','2026-12-25 13:19:13.971895','{"changes": {"Shop": {"records": 3, "added": 3, "changed": 0, "removed": 0, "removals_withheld": 0, "sharing_key": 2}}}',2,'2026-12-25 13:19:13.980313',0,0,0);
INSERT INTO "desdl_runs" VALUES(3,'shop','{}','87329167f68048c3aa35cc6e47428aa1','hash','published','2026-12-25 13:19:13.981155','2026-12-25 13:19:13.987870','{"changes": {"Shop": {"records": 3, "added": 0, "changed": 1, "removed": 0, "removals_withheld": 0, "sharing_key": 2}}}',3,'2026-12-25 13:19:14.002347',0,0,0);
CREATE TABLE desdl_tables (
	id INTEGER NOT NULL,
	name TEXT NOT NULL,
	mapping JSON NOT NULL,
	stamp TEXT NOT NULL,
	next_id BIGINT NOT NULL,
	PRIMARY KEY (id),
	UNIQUE (name)
);
INSERT INTO "desdl_tables" VALUES(1,'ProductList','{"root": {"column": "ProductList", "is_list": false, "name": "ProductList", "variants": [["Store", "Info"]], "given": null, "fields": [{"column": "Store", "kind": "text", "name": "Store"}], "children": [{"column": "Info", "is_list": false, "name": "ProductList_Info1", "variants": [["Title", "Artist", "AudioType"]], "given": null, "fields": [{"column": "Title", "kind": "text", "name": "Title"}, {"column": "Artist", "kind": "text", "name": "Artist"}, {"column": "AudioType", "kind": "text", "name": "AudioType"}], "children": []}, {"column": "Info", "is_list": false, "name": "ProductList_Info2", "variants": [["Title", "Authors", "BookType"]], "given": null, "fields": [{"column": "Title", "kind": "text", "name": "Title"}, {"column": "BookType", "kind": "text", "name": "BookType"}], "children": [{"column": "Authors", "is_list": true, "name": "ProductList_Info2_Authors1", "variants": [], "given": null, "fields": [{"column": "Authors", "kind": "text", "name": "Authors"}], "children": []}]}, {"column": "Info", "is_list": false, "name": "ProductList_Info3", "variants": [["Item", "Bid", "Time"]], "given": null, "fields": [{"column": "Item", "kind": "text", "name": "Item"}, {"column": "Bid", "kind": "number", "name": "Bid"}, {"column": "Time", "kind": "text", "name": "Time"}], "children": []}]}, "view": "ProductList_current"}','8ad449a43277e424',14);
INSERT INTO "desdl_tables" VALUES(2,'Shop','{"root": {"column": "Shop", "is_list": false, "name": "Shop", "variants": [["Name", "Price"]], "given": null, "fields": [{"column": "Name", "kind": "text", "name": "Name"}, {"column": "Price", "kind": "number", "name": "Price"}], "children": []}, "view": "Shop_current"}','e03edad8f6dd52d4',11);
CREATE TABLE desdl_visits (
	run INTEGER NOT NULL,
	address BIGINT NOT NULL,
	parent BIGINT,
	outcome TEXT NOT NULL
);
INSERT INTO "desdl_visits" VALUES(1,-1970711489451281740,NULL,'read');
INSERT INTO "desdl_visits" VALUES(3,-4667936858883809904,NULL,'read');
CREATE INDEX ix_desdl_runs_scope ON desdl_runs (scope);
CREATE INDEX ix_desdl_runs_site ON desdl_runs (site);
CREATE INDEX ix_desdl_visits_run ON desdl_visits (run);
CREATE UNIQUE INDEX desdl_18dc62f4316e579a_owner ON "ProductList" (_digest);
CREATE UNIQUE INDEX desdl_entries_1_oid ON desdl_entries_1 (oid, run);
CREATE INDEX desdl_entries_1_run ON desdl_entries_1 (until, run);
CREATE INDEX desdl_7c784a7f5f4a4404_owner ON "ProductList_Info1" ("REF");
CREATE INDEX desdl_95cc6283bd3eb3b5_owner ON "ProductList_Info2" ("REF");
CREATE INDEX desdl_9b0bb5ab87d34f47_owner ON "ProductList_Info2_Authors1" ("REF");
CREATE INDEX desdl_7dc3e52286a606a6_owner ON "ProductList_Info3" ("REF");
CREATE VIEW "ProductList_current" AS SELECT "ProductList"."OID", desdl_runs.site AS _site, desdl_entries_1.page AS _page, desdl_entries_1.since AS _run, desdl_entries_1.pattern AS _pattern, "ProductList"."Store"
FROM desdl_entries_1 JOIN "ProductList" ON desdl_entries_1.oid = "ProductList"."OID" JOIN desdl_runs ON desdl_runs.id = desdl_entries_1.run
WHERE desdl_entries_1.until IS NULL AND desdl_runs.publication IS NOT NULL;
CREATE UNIQUE INDEX desdl_dd0e674301b76272_owner ON "Shop" (_digest);
CREATE INDEX desdl_entries_2_run ON desdl_entries_2 (until, run);
CREATE UNIQUE INDEX desdl_entries_2_oid ON desdl_entries_2 (oid, run);
CREATE VIEW "Shop_current" AS SELECT "Shop"."OID", desdl_runs.site AS _site, desdl_entries_2.page AS _page, desdl_entries_2.since AS _run, desdl_entries_2.pattern AS _pattern, "Shop"."Name", "Shop"."Price"
FROM desdl_entries_2 JOIN "Shop" ON desdl_entries_2.oid = "Shop"."OID" JOIN desdl_runs ON desdl_runs.id = desdl_entries_2.run
WHERE desdl_entries_2.until IS NULL AND desdl_runs.publication IS NOT NULL;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('desdl_runs',3);
COMMIT;
