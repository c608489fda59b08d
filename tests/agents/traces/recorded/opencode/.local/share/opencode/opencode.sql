BEGIN TRANSACTION;
CREATE TABLE `account` (
          `id` text PRIMARY KEY,
          `email` text NOT NULL,
          `url` text NOT NULL,
          `access_token` text NOT NULL,
          `refresh_token` text NOT NULL,
          `token_expiry` integer,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL
        );
CREATE TABLE `account_state` (
          `id` integer PRIMARY KEY,
          `active_account_id` text,
          `active_org_id` text,
          CONSTRAINT `fk_account_state_active_account_id_account_id_fk` FOREIGN KEY (`active_account_id`) REFERENCES `account`(`id`) ON DELETE SET NULL
        );
CREATE TABLE `control_account` (
          `email` text NOT NULL,
          `url` text NOT NULL,
          `access_token` text NOT NULL,
          `refresh_token` text NOT NULL,
          `token_expiry` integer,
          `active` integer NOT NULL,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          CONSTRAINT `control_account_pk` PRIMARY KEY(`email`, `url`)
        );
CREATE TABLE `credential` (
          `id` text PRIMARY KEY,
          `integration_id` text,
          `label` text NOT NULL,
          `value` text NOT NULL,
          `connector_id` text,
          `method_id` text,
          `active` integer,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL
        );
CREATE TABLE `data_migration` (
          `name` text PRIMARY KEY,
          `time_completed` integer NOT NULL
        );
CREATE TABLE `event` (
          `id` text PRIMARY KEY,
          `aggregate_id` text NOT NULL,
          `seq` integer NOT NULL,
          `type` text NOT NULL,
          `data` text NOT NULL,
          CONSTRAINT `fk_event_aggregate_id_event_sequence_aggregate_id_fk` FOREIGN KEY (`aggregate_id`) REFERENCES `event_sequence`(`aggregate_id`) ON DELETE CASCADE
        );
CREATE TABLE `event_sequence` (
          `aggregate_id` text PRIMARY KEY,
          `seq` integer NOT NULL,
          `owner_id` text
        );
INSERT INTO "event_sequence" VALUES('ses_d354809cbffevQmp07Dt3vgRT3',84,NULL);
CREATE TABLE `message` (
          `id` text PRIMARY KEY,
          `session_id` text NOT NULL,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          `data` text NOT NULL,
          CONSTRAINT `fk_message_session_id_session_id_fk` FOREIGN KEY (`session_id`) REFERENCES `session`(`id`) ON DELETE CASCADE
        );
INSERT INTO "message" VALUES('msg_2cab7f6d0001yL1wyLvuMzaV0g','ses_d354809cbffevQmp07Dt3vgRT3',1798697383632,1798697388285,'{"role":"user","time":{"created":1798697383632},"agent":"build","model":{"providerID":"own","modelID":"scripted"},"summary":{"diffs":[{"file":"cart.py","patch":"Index: cart.py\n===================================================================\n--- cart.py\t\n+++ cart.py\t\n@@ -1,8 +1,8 @@\n import math\n \n from tax import tax_rate\n \n \n def cart_total(items):\n     total = sum(item.price * (1 + tax_rate(item)) for item in items)\n-    return math.ceil(total * 100) / 100\n+    return round(total, 2)\n","additions":1,"deletions":1,"status":"modified"}]}}');
INSERT INTO "message" VALUES('msg_2cab7fe9d001Bypy4MfiHTvH6V','ses_d354809cbffevQmp07Dt3vgRT3',1798697385629,1798697387483,'{"parentID":"msg_2cab7f6d0001yL1wyLvuMzaV0g","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/home/dev/shop","root":"/home/dev/shop"},"cost":0.00267,"tokens":{"total":1050,"input":600,"output":50,"reasoning":0,"cache":{"write":0,"read":400}},"modelID":"scripted","providerID":"own","time":{"created":1798697385629,"completed":1798697387482},"finish":"tool-calls"}');
INSERT INTO "message" VALUES('msg_2cab805ea001crsUbYUZiSsX5I','ses_d354809cbffevQmp07Dt3vgRT3',1798697387498,1798697387729,'{"parentID":"msg_2cab7f6d0001yL1wyLvuMzaV0g","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/home/dev/shop","root":"/home/dev/shop"},"cost":0.00267,"tokens":{"total":1050,"input":600,"output":50,"reasoning":0,"cache":{"write":0,"read":400}},"modelID":"scripted","providerID":"own","time":{"created":1798697387498,"completed":1798697387728},"finish":"tool-calls"}');
INSERT INTO "message" VALUES('msg_2cab806d4001uTwtjOCalDbzAD','ses_d354809cbffevQmp07Dt3vgRT3',1798697387732,1798697387896,'{"parentID":"msg_2cab7f6d0001yL1wyLvuMzaV0g","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/home/dev/shop","root":"/home/dev/shop"},"cost":0.00267,"tokens":{"total":1050,"input":600,"output":50,"reasoning":0,"cache":{"write":0,"read":400}},"modelID":"scripted","providerID":"own","time":{"created":1798697387732,"completed":1798697387895},"finish":"tool-calls"}');
INSERT INTO "message" VALUES('msg_2cab8077a0015BFJ4iabTHeUAM','ses_d354809cbffevQmp07Dt3vgRT3',1798697387899,1798697388183,'{"parentID":"msg_2cab7f6d0001yL1wyLvuMzaV0g","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/home/dev/shop","root":"/home/dev/shop"},"cost":0.00267,"tokens":{"total":1050,"input":600,"output":50,"reasoning":0,"cache":{"write":0,"read":400}},"modelID":"scripted","providerID":"own","time":{"created":1798697387899,"completed":1798697388182},"finish":"tool-calls"}');
INSERT INTO "message" VALUES('msg_2cab8089e0017CKaXbYbUCDLeG','ses_d354809cbffevQmp07Dt3vgRT3',1798697388190,1798697388369,'{"parentID":"msg_2cab7f6d0001yL1wyLvuMzaV0g","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/home/dev/shop","root":"/home/dev/shop"},"cost":0.00267,"tokens":{"total":1050,"input":600,"output":50,"reasoning":0,"cache":{"write":0,"read":400}},"modelID":"scripted","providerID":"own","time":{"created":1798697388190,"completed":1798697388369},"finish":"stop"}');
INSERT INTO "message" VALUES('msg_2cab81593001qI7km1hPjqsdjK','ses_d354809cbffevQmp07Dt3vgRT3',1798697391507,1798697395026,'{"role":"user","time":{"created":1798697391507},"agent":"build","model":{"providerID":"own","modelID":"scripted"},"summary":{"diffs":[{"file":"tax.py","patch":"Index: tax.py\n===================================================================\n--- tax.py\t\n+++ tax.py\t\n@@ -1,6 +1,6 @@\n-BOOKS = 0.05\n+BOOKS = 0.07\n OTHERS = 0.2\n \n \n def tax_rate(item):\n     return BOOKS if item.is_book else OTHERS\n","additions":1,"deletions":1,"status":"modified"}]}}');
INSERT INTO "message" VALUES('msg_2cab81c8e001QPyLFz04c9NjuL','ses_d354809cbffevQmp07Dt3vgRT3',1798697393294,1798697394885,'{"parentID":"msg_2cab81593001qI7km1hPjqsdjK","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/home/dev/shop","root":"/home/dev/shop"},"cost":0.00267,"tokens":{"total":1050,"input":600,"output":50,"reasoning":0,"cache":{"write":0,"read":400}},"modelID":"scripted","providerID":"own","time":{"created":1798697393294,"completed":1798697394876},"finish":"tool-calls"}');
INSERT INTO "message" VALUES('msg_2cab822c80010XDP72G1lK4f67','ses_d354809cbffevQmp07Dt3vgRT3',1798697394888,1798697395113,'{"parentID":"msg_2cab81593001qI7km1hPjqsdjK","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/home/dev/shop","root":"/home/dev/shop"},"cost":0.00267,"tokens":{"total":1050,"input":600,"output":50,"reasoning":0,"cache":{"write":0,"read":400}},"modelID":"scripted","providerID":"own","time":{"created":1798697394888,"completed":1798697395112},"finish":"stop"}');
CREATE TABLE "migration" (id TEXT PRIMARY KEY, time_completed INTEGER NOT NULL);
INSERT INTO "migration" VALUES('20260127222353_familiar_lady_ursula',1798697382176);
INSERT INTO "migration" VALUES('20260211171708_add_project_commands',1798697382177);
INSERT INTO "migration" VALUES('20260213144116_wakeful_the_professor',1798697382182);
INSERT INTO "migration" VALUES('20260225215848_workspace',1798697382182);
INSERT INTO "migration" VALUES('20260227213759_add_session_workspace_id',1798697382182);
INSERT INTO "migration" VALUES('20260228203230_blue_harpoon',1798697382182);
INSERT INTO "migration" VALUES('20260303231226_add_workspace_fields',1798697382182);
INSERT INTO "migration" VALUES('20260309230000_move_org_to_state',1798697382182);
INSERT INTO "migration" VALUES('20260312043431_session_message_cursor',1798697382182);
INSERT INTO "migration" VALUES('20260323234822_events',1798697382182);
INSERT INTO "migration" VALUES('20260410174513_workspace-name',1798697382182);
INSERT INTO "migration" VALUES('20260413175956_chief_energizer',1798697382182);
INSERT INTO "migration" VALUES('20260423070820_add_icon_url_override',1798697382182);
INSERT INTO "migration" VALUES('20260427172553_slow_nightmare',1798697382182);
INSERT INTO "migration" VALUES('20260428004200_add_session_path',1798697382182);
INSERT INTO "migration" VALUES('20260501142318_next_venus',1798697382183);
INSERT INTO "migration" VALUES('20260504145000_add_sync_owner',1798697382183);
INSERT INTO "migration" VALUES('20260507164347_add_workspace_time',1798697382183);
INSERT INTO "migration" VALUES('20260510033149_session_usage',1798697382183);
INSERT INTO "migration" VALUES('20260511000411_data_migration_state',1798697382189);
INSERT INTO "migration" VALUES('20260511173437_session-metadata',1798697382189);
INSERT INTO "migration" VALUES('20260601010001_normalize_storage_paths',1798697382189);
INSERT INTO "migration" VALUES('20260601202201_amazing_prowler',1798697382189);
INSERT INTO "migration" VALUES('20260602002951_lowly_union_jack',1798697382189);
INSERT INTO "migration" VALUES('20260602182828_add_project_directories',1798697382189);
INSERT INTO "migration" VALUES('20260603001617_session_message_projection_indexes',1798697382190);
INSERT INTO "migration" VALUES('20260603040000_session_message_projection_order',1798697382190);
INSERT INTO "migration" VALUES('20260603141458_session_input_inbox',1798697382190);
INSERT INTO "migration" VALUES('20260603160727_jittery_ezekiel_stane',1798697382190);
INSERT INTO "migration" VALUES('20260604172448_event_sourced_session_input',1798697382190);
INSERT INTO "migration" VALUES('20260605003541_add_session_context_snapshot',1798697382190);
INSERT INTO "migration" VALUES('20260605042240_add_context_epoch_agent',1798697382190);
INSERT INTO "migration" VALUES('20260611035744_credential',1798697382190);
INSERT INTO "migration" VALUES('20260611192811_lush_chimera',1798697382190);
INSERT INTO "migration" VALUES('20260612174303_project_dir_strategy',1798697382190);
INSERT INTO "migration" VALUES('20260622142730_simplify_session_context_epoch',1798697382190);
INSERT INTO "migration" VALUES('20260622170816_reset_v2_session_state',1798697382190);
INSERT INTO "migration" VALUES('20260622202450_simplify_session_input',1798697382190);
CREATE TABLE `part` (
          `id` text PRIMARY KEY,
          `message_id` text NOT NULL,
          `session_id` text NOT NULL,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          `data` text NOT NULL,
          CONSTRAINT `fk_part_message_id_message_id_fk` FOREIGN KEY (`message_id`) REFERENCES `message`(`id`) ON DELETE CASCADE
        );
INSERT INTO "part" VALUES('prt_2cab7f6e1001Rc3Q0hQXHOiCAv','msg_2cab7f6d0001yL1wyLvuMzaV0g','ses_d354809cbffevQmp07Dt3vgRT3',1798697383657,1798697383658,'{"type":"text","text":"\"Cart totals are rounded up. Round them to the nearest cent instead.\""}');
INSERT INTO "part" VALUES('prt_2cab80496001HSqW43JsybU5KL','msg_2cab7fe9d001Bypy4MfiHTvH6V','ses_d354809cbffevQmp07Dt3vgRT3',1798697387158,1798697387165,'{"snapshot":"4cabb286229f70c62e676e1b6ca33f1759d5fabc","type":"step-start"}');
INSERT INTO "part" VALUES('prt_2cab804a5001RPx3wQ2fWsrCTu','msg_2cab7fe9d001Bypy4MfiHTvH6V','ses_d354809cbffevQmp07Dt3vgRT3',1798697387173,1798697387353,'{"type":"tool","tool":"bash","callID":"call_1","state":{"status":"completed","input":{"command":"grep -rn ''def '' --include=''*.py'' .","description":"Look around"},"output":"./cart.py:6:def cart_total(items):\n./tax.py:5:def tax_rate(item):\n","metadata":{"output":"./cart.py:6:def cart_total(items):\n./tax.py:5:def tax_rate(item):\n","exit":0,"truncated":false},"title":"grep -rn ''def '' --include=''*.py'' .","time":{"start":1798697387197,"end":1798697387352}}}');
INSERT INTO "part" VALUES('prt_2cab80595001YtlaOXQ1KSe0SB','msg_2cab7fe9d001Bypy4MfiHTvH6V','ses_d354809cbffevQmp07Dt3vgRT3',1798697387413,1798697387415,'{"reason":"tool-calls","snapshot":"4cabb286229f70c62e676e1b6ca33f1759d5fabc","type":"step-finish","tokens":{"total":1050,"input":600,"output":50,"reasoning":0,"cache":{"write":0,"read":400}},"cost":0.00267}');
INSERT INTO "part" VALUES('prt_2cab80648001I9Ed2LOsveQIIo','msg_2cab805ea001crsUbYUZiSsX5I','ses_d354809cbffevQmp07Dt3vgRT3',1798697387592,1798697387593,'{"snapshot":"4cabb286229f70c62e676e1b6ca33f1759d5fabc","type":"step-start"}');
INSERT INTO "part" VALUES('prt_2cab8064b001H44JFnRumkLn15','msg_2cab805ea001crsUbYUZiSsX5I','ses_d354809cbffevQmp07Dt3vgRT3',1798697387595,1798697387668,'{"type":"tool","tool":"read","callID":"call_2","state":{"status":"completed","input":{"filePath":"/home/dev/shop/tax.py"},"output":"<path>/home/dev/shop/tax.py</path>\n<type>file</type>\n<content>\n1: BOOKS = 0.05\n2: OTHERS = 0.2\n3: \n4: \n5: def tax_rate(item):\n6:     return BOOKS if item.is_book else OTHERS\n\n(End of file - total 6 lines)\n</content>","metadata":{"preview":"BOOKS = 0.05\nOTHERS = 0.2\n\n\ndef tax_rate(item):\n    return BOOKS if item.is_book else OTHERS","truncated":false,"loaded":[],"display":{"type":"file","path":"/home/dev/shop/tax.py","text":"BOOKS = 0.05\nOTHERS = 0.2\n\n\ndef tax_rate(item):\n    return BOOKS if item.is_book else OTHERS","lineStart":1,"lineEnd":6,"totalLines":6,"truncated":false}},"title":"tax.py","time":{"start":1798697387608,"end":1798697387667}}}');
INSERT INTO "part" VALUES('prt_2cab806ae001QiZ5aW4U5lWj8q','msg_2cab805ea001crsUbYUZiSsX5I','ses_d354809cbffevQmp07Dt3vgRT3',1798697387694,1798697387695,'{"reason":"tool-calls","snapshot":"4cabb286229f70c62e676e1b6ca33f1759d5fabc","type":"step-finish","tokens":{"total":1050,"input":600,"output":50,"reasoning":0,"cache":{"write":0,"read":400}},"cost":0.00267}');
INSERT INTO "part" VALUES('prt_2cab80716001u6Dx33JFZE5WvX','msg_2cab806d4001uTwtjOCalDbzAD','ses_d354809cbffevQmp07Dt3vgRT3',1798697387799,1798697387799,'{"snapshot":"4cabb286229f70c62e676e1b6ca33f1759d5fabc","type":"step-start"}');
INSERT INTO "part" VALUES('prt_2cab80718001xD6rXeh2y5TwtS','msg_2cab806d4001uTwtjOCalDbzAD','ses_d354809cbffevQmp07Dt3vgRT3',1798697387800,1798697387823,'{"type":"tool","tool":"read","callID":"call_3","state":{"status":"completed","input":{"filePath":"/home/dev/shop/cart.py"},"output":"<path>/home/dev/shop/cart.py</path>\n<type>file</type>\n<content>\n1: import math\n2: \n3: from tax import tax_rate\n4: \n5: \n6: def cart_total(items):\n7:     total = sum(item.price * (1 + tax_rate(item)) for item in items)\n8:     return math.ceil(total * 100) / 100\n\n(End of file - total 8 lines)\n</content>","metadata":{"preview":"import math\n\nfrom tax import tax_rate\n\n\ndef cart_total(items):\n    total = sum(item.price * (1 + tax_rate(item)) for item in items)\n    return math.ceil(total * 100) / 100","truncated":false,"loaded":[],"display":{"type":"file","path":"/home/dev/shop/cart.py","text":"import math\n\nfrom tax import tax_rate\n\n\ndef cart_total(items):\n    total = sum(item.price * (1 + tax_rate(item)) for item in items)\n    return math.ceil(total * 100) / 100","lineStart":1,"lineEnd":8,"totalLines":8,"truncated":false}},"title":"cart.py","time":{"start":1798697387804,"end":1798697387822}}}');
INSERT INTO "part" VALUES('prt_2cab80746001Mtly19xB5N5uqq','msg_2cab806d4001uTwtjOCalDbzAD','ses_d354809cbffevQmp07Dt3vgRT3',1798697387846,1798697387847,'{"reason":"tool-calls","snapshot":"4cabb286229f70c62e676e1b6ca33f1759d5fabc","type":"step-finish","tokens":{"total":1050,"input":600,"output":50,"reasoning":0,"cache":{"write":0,"read":400}},"cost":0.00267}');
INSERT INTO "part" VALUES('prt_2cab807da0011rn3PJDsIS7JLk','msg_2cab8077a0015BFJ4iabTHeUAM','ses_d354809cbffevQmp07Dt3vgRT3',1798697387995,1798697387996,'{"snapshot":"4cabb286229f70c62e676e1b6ca33f1759d5fabc","type":"step-start"}');
INSERT INTO "part" VALUES('prt_2cab807dd001DZhO3jsWPF4qrt','msg_2cab8077a0015BFJ4iabTHeUAM','ses_d354809cbffevQmp07Dt3vgRT3',1798697387997,1798697388047,'{"type":"tool","tool":"edit","callID":"call_4","state":{"status":"completed","input":{"filePath":"/home/dev/shop/cart.py","oldString":"math.ceil(total * 100) / 100","newString":"round(total, 2)"},"output":"Edit applied successfully.","metadata":{"diagnostics":{},"diff":"Index: /home/dev/shop/cart.py\n===================================================================\n--- /home/dev/shop/cart.py\n+++ /home/dev/shop/cart.py\n@@ -4,5 +4,5 @@\n \n \n def cart_total(items):\n     total = sum(item.price * (1 + tax_rate(item)) for item in items)\n-    return math.ceil(total * 100) / 100\n+    return round(total, 2)\n","filediff":{"file":"/home/dev/shop/cart.py","patch":"Index: /home/dev/shop/cart.py\n===================================================================\n--- /home/dev/shop/cart.py\n+++ /home/dev/shop/cart.py\n@@ -4,5 +4,5 @@\n \n \n def cart_total(items):\n     total = sum(item.price * (1 + tax_rate(item)) for item in items)\n-    return math.ceil(total * 100) / 100\n+    return round(total, 2)\n","additions":1,"deletions":1},"truncated":false},"title":"cart.py","time":{"start":1798697388002,"end":1798697388047}}}');
INSERT INTO "part" VALUES('prt_2cab8085d001yARi1B1oMfHL73','msg_2cab8077a0015BFJ4iabTHeUAM','ses_d354809cbffevQmp07Dt3vgRT3',1798697388125,1798697388126,'{"reason":"tool-calls","snapshot":"9358fd0c36d19d5fb8ca66089fdc6b0a927b9b59","type":"step-finish","tokens":{"total":1050,"input":600,"output":50,"reasoning":0,"cache":{"write":0,"read":400}},"cost":0.00267}');
INSERT INTO "part" VALUES('prt_2cab80894001sFUsVJ11eNQRyI','msg_2cab8077a0015BFJ4iabTHeUAM','ses_d354809cbffevQmp07Dt3vgRT3',1798697388180,1798697388181,'{"type":"patch","hash":"4cabb286229f70c62e676e1b6ca33f1759d5fabc","files":["/home/dev/shop/cart.py"]}');
INSERT INTO "part" VALUES('prt_2cab808e7001VEwuRKNdpnaHks','msg_2cab8089e0017CKaXbYbUCDLeG','ses_d354809cbffevQmp07Dt3vgRT3',1798697388263,1798697388264,'{"snapshot":"9358fd0c36d19d5fb8ca66089fdc6b0a927b9b59","type":"step-start"}');
INSERT INTO "part" VALUES('prt_2cab808ed001hkhtsEIiY6YLEx','msg_2cab8089e0017CKaXbYbUCDLeG','ses_d354809cbffevQmp07Dt3vgRT3',1798697388269,1798697388272,'{"type":"text","text":"I changed cart.py.","time":{"start":1798697388269,"end":1798697388271}}');
INSERT INTO "part" VALUES('prt_2cab80934001Qx2FDnUBTipW6N','msg_2cab8089e0017CKaXbYbUCDLeG','ses_d354809cbffevQmp07Dt3vgRT3',1798697388340,1798697388341,'{"reason":"stop","snapshot":"9358fd0c36d19d5fb8ca66089fdc6b0a927b9b59","type":"step-finish","tokens":{"total":1050,"input":600,"output":50,"reasoning":0,"cache":{"write":0,"read":400}},"cost":0.00267}');
INSERT INTO "part" VALUES('prt_2cab81599001CsJFvP6VXksbOd','msg_2cab81593001qI7km1hPjqsdjK','ses_d354809cbffevQmp07Dt3vgRT3',1798697391536,1798697391542,'{"type":"text","text":"\"The tax rate for books should be seven percent and not five.\""}');
INSERT INTO "part" VALUES('prt_2cab821ed001vmK7FIEYK71ksK','msg_2cab81c8e001QPyLFz04c9NjuL','ses_d354809cbffevQmp07Dt3vgRT3',1798697394673,1798697394710,'{"snapshot":"9358fd0c36d19d5fb8ca66089fdc6b0a927b9b59","type":"step-start"}');
INSERT INTO "part" VALUES('prt_2cab82218001VdTWTGVat3CDz1','msg_2cab81c8e001QPyLFz04c9NjuL','ses_d354809cbffevQmp07Dt3vgRT3',1798697394713,1798697394769,'{"type":"tool","tool":"edit","callID":"call_6","state":{"status":"completed","input":{"filePath":"/home/dev/shop/tax.py","oldString":"0.05","newString":"0.07"},"output":"Edit applied successfully.","metadata":{"diagnostics":{},"diff":"Index: /home/dev/shop/tax.py\n===================================================================\n--- /home/dev/shop/tax.py\n+++ /home/dev/shop/tax.py\n@@ -1,5 +1,5 @@\n-BOOKS = 0.05\n+BOOKS = 0.07\n OTHERS = 0.2\n \n \n def tax_rate(item):\n","filediff":{"file":"/home/dev/shop/tax.py","patch":"Index: /home/dev/shop/tax.py\n===================================================================\n--- /home/dev/shop/tax.py\n+++ /home/dev/shop/tax.py\n@@ -1,5 +1,5 @@\n-BOOKS = 0.05\n+BOOKS = 0.07\n OTHERS = 0.2\n \n \n def tax_rate(item):\n","additions":1,"deletions":1},"truncated":false},"title":"tax.py","time":{"start":1798697394738,"end":1798697394768}}}');
INSERT INTO "part" VALUES('prt_2cab8227e0018lzCsMPDs8XGso','msg_2cab81c8e001QPyLFz04c9NjuL','ses_d354809cbffevQmp07Dt3vgRT3',1798697394814,1798697394815,'{"reason":"tool-calls","snapshot":"4e42af7e22364dcfb976ac78348acc6c2a51a112","type":"step-finish","tokens":{"total":1050,"input":600,"output":50,"reasoning":0,"cache":{"write":0,"read":400}},"cost":0.00267}');
INSERT INTO "part" VALUES('prt_2cab822b6001gVeva95umUnGHR','msg_2cab81c8e001QPyLFz04c9NjuL','ses_d354809cbffevQmp07Dt3vgRT3',1798697394870,1798697394871,'{"type":"patch","hash":"9358fd0c36d19d5fb8ca66089fdc6b0a927b9b59","files":["/home/dev/shop/tax.py"]}');
INSERT INTO "part" VALUES('prt_2cab8232e001WBeGk1J5hdG0v8','msg_2cab822c80010XDP72G1lK4f67','ses_d354809cbffevQmp07Dt3vgRT3',1798697394990,1798697394991,'{"snapshot":"4e42af7e22364dcfb976ac78348acc6c2a51a112","type":"step-start"}');
INSERT INTO "part" VALUES('prt_2cab82330001CWsa7dEa4U0lIe','msg_2cab822c80010XDP72G1lK4f67','ses_d354809cbffevQmp07Dt3vgRT3',1798697394992,1798697395000,'{"type":"text","text":"I changed tax.py.","time":{"start":1798697394992,"end":1798697394999}}');
INSERT INTO "part" VALUES('prt_2cab8237b001joUDg2FYwgh1TE','msg_2cab822c80010XDP72G1lK4f67','ses_d354809cbffevQmp07Dt3vgRT3',1798697395067,1798697395069,'{"reason":"stop","snapshot":"4e42af7e22364dcfb976ac78348acc6c2a51a112","type":"step-finish","tokens":{"total":1050,"input":600,"output":50,"reasoning":0,"cache":{"write":0,"read":400}},"cost":0.00267}');
CREATE TABLE `permission` (
          `id` text PRIMARY KEY,
          `project_id` text NOT NULL,
          `action` text NOT NULL,
          `resource` text NOT NULL,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          CONSTRAINT `fk_permission_project_id_project_id_fk` FOREIGN KEY (`project_id`) REFERENCES `project`(`id`) ON DELETE CASCADE
        );
CREATE TABLE `project` (
          `id` text PRIMARY KEY,
          `worktree` text NOT NULL,
          `vcs` text,
          `name` text,
          `icon_url` text,
          `icon_url_override` text,
          `icon_color` text,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          `time_initialized` integer,
          `sandboxes` text NOT NULL,
          `commands` text
        );
INSERT INTO "project" VALUES('1cb9926e1241362fc0f67f9b292b6b473dc273d0','/home/dev/shop','git',NULL,NULL,NULL,NULL,1798697382518,1798697399449,NULL,'[]',NULL);
CREATE TABLE `project_directory` (
          `project_id` text NOT NULL,
          `directory` text NOT NULL,
          `type` text,
          `strategy` text,
          `time_created` integer NOT NULL,
          CONSTRAINT `project_directory_pk` PRIMARY KEY(`project_id`, `directory`),
          CONSTRAINT `fk_project_directory_project_id_project_id_fk` FOREIGN KEY (`project_id`) REFERENCES `project`(`id`) ON DELETE CASCADE
        );
INSERT INTO "project_directory" VALUES('1cb9926e1241362fc0f67f9b292b6b473dc273d0','/home/dev/shop',NULL,NULL,1798697382522);
CREATE TABLE `session` (
          `id` text PRIMARY KEY,
          `project_id` text NOT NULL,
          `workspace_id` text,
          `parent_id` text,
          `slug` text NOT NULL,
          `directory` text NOT NULL,
          `path` text,
          `title` text NOT NULL,
          `version` text NOT NULL,
          `share_url` text,
          `summary_additions` integer,
          `summary_deletions` integer,
          `summary_files` integer,
          `summary_diffs` text,
          `metadata` text,
          `cost` real DEFAULT 0 NOT NULL,
          `tokens_input` integer DEFAULT 0 NOT NULL,
          `tokens_output` integer DEFAULT 0 NOT NULL,
          `tokens_reasoning` integer DEFAULT 0 NOT NULL,
          `tokens_cache_read` integer DEFAULT 0 NOT NULL,
          `tokens_cache_write` integer DEFAULT 0 NOT NULL,
          `revert` text,
          `permission` text,
          `agent` text,
          `model` text,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          `time_compacting` integer,
          `time_archived` integer,
          CONSTRAINT `fk_session_project_id_project_id_fk` FOREIGN KEY (`project_id`) REFERENCES `project`(`id`) ON DELETE CASCADE
        );
INSERT INTO "session" VALUES('ses_d354809cbffevQmp07Dt3vgRT3','1cb9926e1241362fc0f67f9b292b6b473dc273d0',NULL,NULL,'tidy-engine','/home/dev/shop','','Rounding','1.19.5',NULL,0,0,0,NULL,NULL,0.01869,4200,350,0,2800,0,NULL,'[{"permission":"question","pattern":"*","action":"deny"},{"permission":"plan_enter","pattern":"*","action":"deny"},{"permission":"plan_exit","pattern":"*","action":"deny"}]','build','{"id":"scripted","providerID":"own","variant":"default"}',1798697383477,1798697395125,NULL,NULL);
CREATE TABLE `session_context_epoch` (
          `session_id` text PRIMARY KEY,
          `baseline` text NOT NULL,
          `snapshot` text NOT NULL,
          `baseline_seq` integer NOT NULL,
          CONSTRAINT `fk_session_context_epoch_session_id_session_id_fk` FOREIGN KEY (`session_id`) REFERENCES `session`(`id`) ON DELETE CASCADE
        );
CREATE TABLE `session_input` (
          `id` text PRIMARY KEY,
          `session_id` text NOT NULL,
          `prompt` text NOT NULL,
          `delivery` text NOT NULL,
          `admitted_seq` integer NOT NULL,
          `promoted_seq` integer,
          `time_created` integer NOT NULL,
          CONSTRAINT `fk_session_input_session_id_session_id_fk` FOREIGN KEY (`session_id`) REFERENCES `session`(`id`) ON DELETE CASCADE
        );
CREATE TABLE `session_message` (
          `id` text PRIMARY KEY,
          `session_id` text NOT NULL,
          `type` text NOT NULL,
          `seq` integer NOT NULL,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          `data` text NOT NULL,
          CONSTRAINT `fk_session_message_session_id_session_id_fk` FOREIGN KEY (`session_id`) REFERENCES `session`(`id`) ON DELETE CASCADE
        );
CREATE TABLE `session_share` (
          `session_id` text PRIMARY KEY,
          `id` text NOT NULL,
          `secret` text NOT NULL,
          `url` text NOT NULL,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          CONSTRAINT `fk_session_share_session_id_session_id_fk` FOREIGN KEY (`session_id`) REFERENCES `session`(`id`) ON DELETE CASCADE
        );
CREATE TABLE `todo` (
          `session_id` text NOT NULL,
          `content` text NOT NULL,
          `status` text NOT NULL,
          `priority` text NOT NULL,
          `position` integer NOT NULL,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          CONSTRAINT `todo_pk` PRIMARY KEY(`session_id`, `position`),
          CONSTRAINT `fk_todo_session_id_session_id_fk` FOREIGN KEY (`session_id`) REFERENCES `session`(`id`) ON DELETE CASCADE
        );
CREATE TABLE `workspace` (
          `id` text PRIMARY KEY,
          `type` text NOT NULL,
          `name` text DEFAULT '' NOT NULL,
          `branch` text,
          `directory` text,
          `extra` text,
          `project_id` text NOT NULL,
          `time_used` integer NOT NULL,
          CONSTRAINT `fk_workspace_project_id_project_id_fk` FOREIGN KEY (`project_id`) REFERENCES `project`(`id`) ON DELETE CASCADE
        );
CREATE UNIQUE INDEX `event_aggregate_seq_idx` ON `event` (`aggregate_id`,`seq`);
CREATE INDEX `event_aggregate_type_seq_idx` ON `event` (`aggregate_id`,`type`,`seq`);
CREATE UNIQUE INDEX `permission_project_action_resource_idx` ON `permission` (`project_id`,`action`,`resource`);
CREATE INDEX `message_session_time_created_id_idx` ON `message` (`session_id`,`time_created`,`id`);
CREATE INDEX `part_message_id_id_idx` ON `part` (`message_id`,`id`);
CREATE INDEX `part_session_idx` ON `part` (`session_id`);
CREATE INDEX `session_input_session_pending_delivery_seq_idx` ON `session_input` (`session_id`,`promoted_seq`,`delivery`,`admitted_seq`);
CREATE UNIQUE INDEX `session_input_session_admitted_seq_idx` ON `session_input` (`session_id`,`admitted_seq`);
CREATE UNIQUE INDEX `session_input_session_promoted_seq_idx` ON `session_input` (`session_id`,`promoted_seq`);
CREATE UNIQUE INDEX `session_message_session_seq_idx` ON `session_message` (`session_id`,`seq`);
CREATE INDEX `session_message_session_type_seq_idx` ON `session_message` (`session_id`,`type`,`seq`);
CREATE INDEX `session_message_session_time_created_id_idx` ON `session_message` (`session_id`,`time_created`,`id`);
CREATE INDEX `session_message_time_created_idx` ON `session_message` (`time_created`);
CREATE INDEX `session_project_idx` ON `session` (`project_id`);
CREATE INDEX `session_workspace_idx` ON `session` (`workspace_id`);
CREATE INDEX `session_parent_idx` ON `session` (`parent_id`);
CREATE INDEX `todo_session_idx` ON `todo` (`session_id`);
COMMIT;
