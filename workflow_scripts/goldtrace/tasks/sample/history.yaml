# Synthetic and model-written: the commits of a fictional repository, oldest first.
#
# A commit applies `rename` (old path -> new path), `add` (path -> text) and `edit`, in that order.
# The `old` text of an edit must occur exactly once. An entry with `branch` merges the commits listed
# there. Some entries are poor retrieval tasks on purpose, so that the miner has something to drop.

- message: "Prefer the smallest compartment that fits a parcel"
  edit:
    - path: api/lockers/allocation.py
      old: |2
            return candidates[0]
      new: |2
            return min(candidates, key=lambda c: SIZES.index(c.size))
    - path: api/tests/test_allocation.py
      old: |2
                allocate(Parcel("PL1", "large"), [Compartment(1, "small")])
      new: |2
                allocate(Parcel("PL1", "large"), [Compartment(1, "small")])


        def test_keeps_large_compartments_free():
            bank = [Compartment(1, "large"), Compartment(2, "small")]
            assert allocate(Parcel("PL1"), bank).number == 2

- message: "Fix negative storage fee on early pickups (#3)"
  edit:
    - path: api/lockers/expiry.py
      old: |2
            return (now - deadline(parcel)).days
      new: |2
            return max(0, (now - deadline(parcel)).days)
    - path: api/tests/test_fees.py
      old: |2
            assert outstanding([], datetime(2024, 1, 6)) == 0
      new: |2
            assert outstanding([], datetime(2024, 1, 6)) == 0


        def test_early_pickup_is_free():
            assert storage_fee(Parcel("PL1"), datetime(2024, 1, 2)) == 0

- message: "Cap retry.Delay at five seconds"
  edit:
    - path: dispatch/retry/backoff.go
      old: |2
        	delay := base << attempt
        	return delay
      new: |2
        	delay := base << min(attempt, 10)
        	return min(delay, 5*time.Second)
    - path: dispatch/retry/backoff_test.go
      old: |2
        		t.Fatalf("got %v", got)
        	}
        }
      new: |2
        		t.Fatalf("got %v", got)
        	}
        }

        func TestDelayIsBounded(t *testing.T) {
        	if got := Delay(70); got != 5*time.Second {
        		t.Fatalf("got %v", got)
        	}
        }

- message: "Always show two decimals in formatFee"
  edit:
    - path: client/src/format.ts
      old: |2
          return `EUR ${cents / 100}`;
      new: |2
          return `EUR ${(cents / 100).toFixed(2)}`;
    - path: client/test/format.test.ts
      old: |2
          assert.equal(formatRemaining(50), "2 days left");
        });
      new: |2
          assert.equal(formatRemaining(50), "2 days left");
        });

        test("keeps trailing zeros", () => {
          assert.equal(formatFee(150), "EUR 1.50");
        });

- message: |
    Avoid a panic on truncated serial input

    A noisy line can deliver fewer than four bytes.
  edit:
    - path: controller/src/frame.rs
      old: |2
            if bytes[0] != START || !verify(&bytes[1..3], bytes[3]) {
      new: |2
            if bytes.len() < 4 {
                return None;
            }
            if bytes[0] != START || !verify(&bytes[1..3], bytes[3]) {
    - path: controller/tests/protocol.rs
      old: |2
            assert!(decode(&[0x7e, 3, 1, 0xff]).is_none());
        }
      new: |2
            assert!(decode(&[0x7e, 3, 1, 0xff]).is_none());
        }

        #[test]
        fn short_input_is_dropped() {
            assert!(decode(&[0x7e, 3]).is_none());
        }

- message: "Free the compartment once its parcel is collected"
  edit:
    - path: api/lockers/store.py
      old: |2
                del self.parcels[parcel.tracking]
      new: |2
                del self.parcels[parcel.tracking]
                self.compartments[parcel.compartment].occupied = False
    - path: api/tests/test_handlers.py
      old: |2
            assert collect(store, "PL1", "nope", NOW)[0] == 403
      new: |2
            assert collect(store, "PL1", "nope", NOW)[0] == 403


        def test_compartment_can_be_reused():
            store, parcel = stocked()
            collect(store, "PL1", parcel.code, NOW)
            assert deposit(store, Parcel("PL2"))[0] == 201

- message: "Bump tsx from 4.7.0 to 4.7.1 in /client"
  author: bot
  edit:
    - path: client/package.json
      old: |2
            "tsx": "4.7.0"
      new: |2
            "tsx": "4.7.1"
    - path: client/package-lock.json
      old: |2
              "devDependencies": { "tsx": "4.7.0" }
      new: |2
              "devDependencies": { "tsx": "4.7.1" }
    - path: client/package-lock.json
      old: |2
              "version": "4.7.0",
      new: |2
              "version": "4.7.1",

- message: "Stop leaking pickup codes to carriers"
  edit:
    - path: api/lockers/webhooks.py
      old: |2
            payload = {"kind": kind, "tracking": parcel.tracking, "code": parcel.code}
      new: |2
            payload = {"kind": kind, "tracking": parcel.tracking}

- message: |
    Merge pull request #12 from sample/out-of-service

    Let operators take a broken compartment out of service
  branch:
    - message: "Add a service flag to compartments"
      edit:
        - path: api/lockers/models.py
          old: |2
                occupied: bool = False
          new: |2
                occupied: bool = False
                in_service: bool = True
    - message: "Respect the service flag when allocating"
      edit:
        - path: api/lockers/allocation.py
          old: |2
                free = [c for c in compartments if not c.occupied]
          new: |2
                free = [c for c in compartments if c.in_service and not c.occupied]
        - path: api/tests/test_allocation.py
          old: |2
                bank = [Compartment(1, "large"), Compartment(2, "small")]
                assert allocate(Parcel("PL1"), bank).number == 2
          new: |2
                bank = [Compartment(1, "large"), Compartment(2, "small")]
                assert allocate(Parcel("PL1"), bank).number == 2


            def test_skips_broken_compartments():
                with pytest.raises(SiteFull):
                    allocate(Parcel("PL1"), [Compartment(1, "small", in_service=False)])

- message: "Give up at once when a latch is jammed"
  edit:
    - path: dispatch/door/door.go
      old: |2
        		time.Sleep(retry.Delay(attempt))
      new: |2
        		if errors.Is(err, ErrJammed) {
        			break
        		}
        		time.Sleep(retry.Delay(attempt))
    - path: dispatch/door/door_test.go
      old: |2
        		t.Fatalf("sent %d, error %v", sent, err)
        	}
        }
      new: |2
        		t.Fatalf("sent %d, error %v", sent, err)
        	}
        }

        func TestJamIsNotRetried(t *testing.T) {
        	calls := 0
        	_ = Open(func(int) error { calls++; return ErrJammed }, 4)
        	if calls != 1 {
        		t.Fatalf("sent %d commands", calls)
        	}
        }

- message: "Accept pickup codes typed in lower case (#14)"
  edit:
    - path: api/lockers/codes.py
      old: |2
            return secrets.compare_digest(entered.encode(), expected.encode())
      new: |2
            return secrets.compare_digest(entered.upper().encode(), expected.encode())
    - path: client/src/keypad.ts
      old: |2
            this.code += key;
      new: |2
            this.code += key.toUpperCase();
    - path: client/test/keypad.test.ts
      old: |2
          assert.ok(typed("12AB34").complete);
        });
      new: |2
          assert.ok(typed("12AB34").complete);
        });

        test("letters become capitals", () => {
          assert.equal(typed("12ab").code, "12AB");
        });

- message: "wip"
  edit:
    - path: dispatch/main.go
      old: |
        func main() {
      new: |
        // TODO: read the sites from the API.
        func main() {

- message: "Clamp the battery percentage to a valid range"
  edit:
    - path: controller/src/battery.rs
      old: |2
            (millivolts - EMPTY_MV) * 100 / (FULL_MV - EMPTY_MV)
      new: |2
            let level = millivolts.clamp(EMPTY_MV, FULL_MV);
            (level - EMPTY_MV) * 100 / (FULL_MV - EMPTY_MV)
    - path: controller/tests/hardware.rs
      old: |2
            assert!(!battery::is_low(12_700));
        }
      new: |2
            assert!(!battery::is_low(12_700));
        }

        #[test]
        fn readings_outside_the_range() {
            assert_eq!(battery::percent(9_000), 0);
            assert_eq!(battery::percent(14_000), 100);
        }

- message: "Only retry server errors in http.ts"
  edit:
    - path: client/src/http.ts
      old: |2
          return status >= 400;
      new: |2
          return status >= 500;

- message: "Give carriers a volume discount on busy months"
  edit:
    - path: billing/src/main/java/lockers/Tariff.java
      old: |
        public final class Tariff {
      new: |+
        public final class Tariff {
            public static int discountPercent(int deposits) {
                return deposits >= 100 ? 10 : 0;
            }

    - path: billing/src/main/java/lockers/Invoice.java
      old: |2
                return sum;
      new: |2
                return sum - sum * Tariff.discountPercent(fees.size()) / 100;
    - path: billing/src/test/java/lockers/InvoiceTest.java
      old: |2
                assertEquals(130, invoice.total());
            }
        }
      new: |2
                assertEquals(130, invoice.total());
            }

            @Test
            void discountsOneHundredDeposits() {
                Invoice invoice = new Invoice();
                for (int i = 0; i < 100; i++) invoice.add("PL" + i, "small");
                assertEquals(3600, invoice.total());
            }
        }

- message: "Return 404 for an unknown tracking number"
  edit:
    - path: api/lockers/handlers.py
      old: |2
            parcel = store.parcels[tracking]
      new: |2
            parcel = store.find(tracking)
            if parcel is None:
                return 404, {"error": "unknown parcel"}
    - path: api/lockers/store.py
      old: |2
            def remove(self, parcel: Parcel):
      new: |2
            def find(self, tracking: str):
                return self.parcels.get(tracking)

            def remove(self, parcel: Parcel):
    - path: api/tests/test_handlers.py
      old: |2
            assert deposit(store, Parcel("PL2"))[0] == 201
      new: |2
            assert deposit(store, Parcel("PL2"))[0] == 201


        def test_missing_parcel():
            store, _ = stocked()
            assert collect(store, "PL9", "12AB34", NOW)[0] == 404

- message: "Extend the holding period to five days"
  edit:
    - path: api/lockers/expiry.py
      old: |
        HOLDING_DAYS = 3
      new: |
        HOLDING_DAYS = 5

- message: |
    Revert "Extend the holding period to five days"

    Busy sites ran out of compartments.
  edit:
    - path: api/lockers/expiry.py
      old: |
        HOLDING_DAYS = 5
      new: |
        HOLDING_DAYS = 3

- message: "Break ties between courier stops by name (#19)"
  edit:
    - path: dispatch/route/planner.go
      old: |2
        		return stops[i].Expired > stops[j].Expired
      new: |2
        		if stops[i].Expired == stops[j].Expired {
        			return stops[i].Name < stops[j].Name
        		}
        		return stops[i].Expired > stops[j].Expired
    - path: dispatch/route/planner_test.go
      old: |2
        		t.Fatalf("got %v", stops)
        	}
        }
      new: |2
        		t.Fatalf("got %v", stops)
        	}
        }

        func TestEqualSitesAreAlphabetical(t *testing.T) {
        	stops := Plan([]Site{{Name: "mill", Expired: 1}, {Name: "harbour", Expired: 1}})
        	if stops[0].Name != "harbour" {
        		t.Fatalf("got %v", stops)
        	}
        }

- message: |
    Merge branch 'door-alarm' into 'main'

    Sound an alarm when a door stays open

    See merge request sample/lockers!7
  branch:
    - message: "Detect latches that nobody closed"
      edit:
        - path: controller/src/latch.rs
          old: |2
                pub fn tick(&mut self) {
          new: |2
                pub fn is_ajar(&self) -> bool {
                    self.open && self.open_seconds > 60
                }

                pub fn tick(&mut self) {
        - path: controller/tests/hardware.rs
          old: |2
                assert_eq!(battery::percent(14_000), 100);
            }
          new: |2
                assert_eq!(battery::percent(14_000), 100);
            }

            #[test]
            fn ajar_after_a_minute() {
                assert!(Latch { open: true, open_seconds: 61 }.is_ajar());
            }
    - message: "Expose the buzzer state to the board"
      edit:
        - path: controller/src/lib.rs
          old: |2
                Some(())
            }
          new: |2
                Some(())
            }

            /// Whether the buzzer should sound.
            pub fn alarm(latches: &[latch::Latch]) -> bool {
                latches.iter().any(latch::Latch::is_ajar)
            }

- message: "Release 0.2.0"
  edit:
    - path: CHANGELOG.md
      old: |
        ## Unreleased
      new: |
        ## Unreleased

        ## 0.2.0

        - Take broken compartments out of service.
        - Sound an alarm when a door stays open.
        - Give carriers a volume discount.
    - path: client/package.json
      old: |2
          "version": "0.1.0",
      new: |2
          "version": "0.2.0",
    - path: controller/Cargo.toml
      old: |
        version = "0.1.0"
      new: |
        version = "0.2.0"

- message: "Do not remind recipients after the deadline (#23)"
  edit:
    - path: api/lockers/notify.py
      old: |2
            return remaining <= timedelta(days=1)
      new: |2
            return timedelta(0) < remaining <= timedelta(days=1)
    - path: api/tests/test_notify.py
      old: |2
            assert needs_reminder(Parcel("PL1"), datetime(2024, 1, 3, 12))
      new: |2
            assert needs_reminder(Parcel("PL1"), datetime(2024, 1, 3, 12))


        def test_expired_parcel_gets_no_reminder():
            assert not needs_reminder(Parcel("PL1"), datetime(2024, 1, 9))

- message: "Ignore extra key presses once the code is complete"
  edit:
    - path: client/src/keypad.ts
      old: |2
          press(key: string): void {
      new: |2
          press(key: string): void {
            if (this.complete) return;
    - path: client/test/keypad.test.ts
      old: |2
          assert.equal(typed("12ab").code, "12AB");
        });
      new: |2
          assert.equal(typed("12ab").code, "12AB");
        });

        test("a seventh key does nothing", () => {
          assert.equal(typed("1234567").code, "123456");
        });

- message: "Tolerate a few missed heartbeats before going offline"
  edit:
    - path: dispatch/health/heartbeat.go
      old: |2
        	if now.Sub(h.Seen) > time.Minute {
      new: |2
        	if now.Sub(h.Seen) > 3*time.Minute {

- message: "Lock a parcel after five wrong pickup codes"
  edit:
    - path: api/lockers/models.py
      old: |2
            code: str = ""
      new: |2
            code: str = ""
            failed_attempts: int = 0
    - path: api/lockers/codes.py
      old: |2
            return secrets.compare_digest(entered.upper().encode(), expected.encode())
      new: |2
            return secrets.compare_digest(entered.upper().encode(), expected.encode())


        def locked_out(parcel):
            return parcel.failed_attempts >= 5
    - path: api/lockers/handlers.py
      old: |
        from .codes import matches, new_code
      new: |
        from .codes import locked_out, matches, new_code
    - path: api/lockers/handlers.py
      old: |2
            if not matches(entered, parcel.code):
      new: |2
            if locked_out(parcel):
                return 429, {"error": "too many attempts"}
            if not matches(entered, parcel.code):
                parcel.failed_attempts += 1
    - path: api/tests/test_handlers.py
      old: |2
            assert collect(store, "PL9", "12AB34", NOW)[0] == 404
      new: |2
            assert collect(store, "PL9", "12AB34", NOW)[0] == 404


        def test_guessing_is_stopped():
            store, parcel = stocked()
            for _ in range(5):
                collect(store, "PL1", "nope", NOW)
            assert collect(store, "PL1", parcel.code, NOW)[0] == 429

- message: "Lay out the daily rates with wider spacing"
  edit:
    - path: api/lockers/fees.py
      old: |
        DAILY_CENTS = {"small": 50, "medium": 75, "large": 120}
      new: |
        DAILY_CENTS = { "small": 50,  "medium": 75,  "large": 120 }

- message: "Detect swapped bytes on the serial line"
  edit:
    - path: controller/src/checksum.rs
      old: |2
                sum ^= byte;
      new: |2
                sum = sum.rotate_left(1) ^ byte;
    - path: controller/tests/protocol.rs
      old: |2
            assert!(decode(&[0x7e, 3]).is_none());
        }
      new: |2
            assert!(decode(&[0x7e, 3]).is_none());
        }

        #[test]
        fn byte_order_matters() {
            let mut bytes = encode(&Frame { door: 3, command: 1 });
            bytes.swap(1, 2);
            assert!(decode(&bytes).is_none());
        }

- message: "Hide the fee line when nothing is owed"
  edit:
    - path: client/src/kiosk.ts
      old: |2
          lines.push(`Storage fee: ${formatFee(pickup.fee)}`);
      new: |2
          if (pickup.fee > 0) {
            lines.push(`Storage fee: ${formatFee(pickup.fee)}`);
          }

- message: "Rename webhooks to carrier_events and report the size"
  rename:
    api/lockers/webhooks.py: api/lockers/carrier_events.py
  edit:
    - path: api/lockers/carrier_events.py
      old: |2
            payload = {"kind": kind, "tracking": parcel.tracking}
      new: |2
            payload = {"kind": kind, "tracking": parcel.tracking, "size": parcel.size}

- message: "Send couriers to sites with a low battery (#31)"
  edit:
    - path: dispatch/health/heartbeat.go
      old: |2
        	return "online"
        }
      new: |2
        	return "online"
        }

        // NeedsCharge is false for a site that has never reported.
        func (h Heartbeat) NeedsCharge() bool {
        	return !h.Seen.IsZero() && h.Battery < 20
        }
    - path: dispatch/route/planner.go
      old: |2
        	stops := append([]Site(nil), sites...)
      new: |2
        	var stops []Site
        	for _, site := range sites {
        		if site.Expired > 0 || site.Beat.NeedsCharge() {
        			stops = append(stops, site)
        		}
        	}
    - path: dispatch/route/planner_test.go
      old: |2
        	stops := Plan([]Site{{Name: "mill", Expired: 1}, {Name: "harbour", Expired: 1}})
        	if stops[0].Name != "harbour" {
        		t.Fatalf("got %v", stops)
        	}
        }
      new: |2
        	stops := Plan([]Site{{Name: "mill", Expired: 1}, {Name: "harbour", Expired: 1}})
        	if stops[0].Name != "harbour" {
        		t.Fatalf("got %v", stops)
        	}
        }

        func TestIdleSiteIsSkipped(t *testing.T) {
        	if stops := Plan([]Site{{Name: "mill"}}); len(stops) != 0 {
        		t.Fatalf("got %v", stops)
        	}
        }

- message: "Explain lockouts and door alarms to support staff"
  add:
    docs/support.md: |
      # Support

      ## Locked parcels

      Five wrong pickup codes lock a parcel. The API then answers with status 429, even
      for the right code. Confirm the tracking number before opening the door remotely.

      ## Door alarms

      The buzzer sounds when a door has been open for more than a minute. If the latch is
      jammed, take the compartment out of service.
      See [the pickup guide](pickup.md) for what the recipient sees.

- message: "Limit storage_fee to ten euros per parcel"
  edit:
    - path: api/lockers/fees.py
      old: |2
            return fee
      new: |2
            return min(fee, 1000)
    - path: api/tests/test_fees.py
      old: |2
            assert storage_fee(Parcel("PL1"), datetime(2024, 1, 2)) == 0
      new: |2
            assert storage_fee(Parcel("PL1"), datetime(2024, 1, 2)) == 0


        def test_forgotten_parcel_has_a_bounded_fee():
            assert storage_fee(Parcel("PL1"), datetime(2024, 6, 1)) == 1000

- message: "Merge branch 'clear-keypad-after-submit'"
  branch:
    - message: "Clear the entered code between kiosk customers"
      edit:
        - path: client/src/keypad.ts
          old: |2
              get complete(): boolean {
          new: |2
              take(): string {
                const code = this.code;
                this.code = "";
                return code;
              }

              get complete(): boolean {
        - path: client/src/kiosk.ts
          old: |2
              const pickup = await collectParcel(tracking, keypad.code);
          new: |2
              const pickup = await collectParcel(tracking, keypad.take());
        - path: client/test/keypad.test.ts
          old: |2
              assert.equal(typed("1234567").code, "123456");
            });
          new: |2
              assert.equal(typed("1234567").code, "123456");
            });

            test("taking the code empties the keypad", () => {
              const keypad = typed("12AB34");
              assert.equal(keypad.take(), "12AB34");
              assert.equal(keypad.code, "");
            });

- message: "Ignore frames addressed to a nonexistent door"
  edit:
    - path: controller/src/lib.rs
      old: |2
            latches[frame.door as usize].release();
      new: |2
            latches.get_mut(frame.door as usize)?.release();

- message: "Support extra large parcels from deposit to invoice (#36)"
  edit:
    - path: api/lockers/models.py
      old: |
        SIZES = ["small", "medium", "large"]
      new: |
        SIZES = ["small", "medium", "large", "xlarge"]
    - path: api/lockers/fees.py
      old: |
        DAILY_CENTS = { "small": 50,  "medium": 75,  "large": 120 }
      new: |
        DAILY_CENTS = {"small": 50, "medium": 75, "large": 120, "xlarge": 200}
    - path: billing/src/main/java/lockers/Tariff.java
      old: |2
                    default -> 90;
      new: |2
                    case "xlarge" -> 150;
                    default -> 90;
    - path: CHANGELOG.md
      old: |
        ## Unreleased
      new: |
        ## Unreleased

        - Accept extra large parcels.

- message: "Tolerate a few missed heartbeats before going offline"
  edit:
    - path: dispatch/health/heartbeat.go
      old: |2
        	if now.Sub(h.Seen) > 3*time.Minute {
      new: |2
        	if now.Sub(h.Seen) > 5*time.Minute {

- message: "Count down in hours during the last two days"
  edit:
    - path: client/src/format.ts
      old: |2
          const days = Math.floor(hours / 24);
      new: |2
          if (hours < 48) return `${Math.floor(hours)} h left`;
          const days = Math.floor(hours / 24);
    - path: client/test/format.test.ts
      old: |2
          assert.equal(formatFee(150), "EUR 1.50");
        });
      new: |2
          assert.equal(formatFee(150), "EUR 1.50");
        });

        test("a near deadline is precise", () => {
          assert.equal(formatRemaining(5), "5 h left");
        });

- message: "Name the owning team at the top of each module"
  edit:
    - path: api/lockers/allocation.py
      old: |
        from .models import SIZES
      new: |
        # Owner: API team

        from .models import SIZES
    - path: api/lockers/codes.py
      old: |
        import secrets
      new: |
        # Owner: API team

        import secrets
    - path: api/lockers/expiry.py
      old: |
        from datetime import timedelta
      new: |
        # Owner: API team

        from datetime import timedelta
    - path: api/lockers/fees.py
      old: |
        from .expiry import days_overdue
      new: |
        # Owner: API team

        from .expiry import days_overdue
    - path: api/lockers/handlers.py
      old: |
        from .allocation import allocate
      new: |
        # Owner: API team

        from .allocation import allocate
    - path: api/lockers/models.py
      old: |
        from dataclasses import dataclass
      new: |
        # Owner: API team

        from dataclasses import dataclass
    - path: api/lockers/notify.py
      old: |
        from datetime import timedelta
      new: |
        # Owner: API team

        from datetime import timedelta
    - path: api/lockers/store.py
      old: |
        from .models import Compartment, Parcel
      new: |
        # Owner: API team

        from .models import Compartment, Parcel
    - path: client/src/format.ts
      old: |
        export function formatFee(cents: number): string {
      new: |
        // Owner: site team

        export function formatFee(cents: number): string {
    - path: client/src/http.ts
      old: |
        export function shouldRetry(status: number): boolean {
      new: |
        // Owner: site team

        export function shouldRetry(status: number): boolean {
    - path: client/src/keypad.ts
      old: |
        export const CODE_LENGTH = 6;
      new: |
        // Owner: site team

        export const CODE_LENGTH = 6;
    - path: client/src/kiosk.ts
      old: |
        import { formatDoor, formatFee } from "./format";
      new: |
        // Owner: site team

        import { formatDoor, formatFee } from "./format";
    - path: client/src/parcels.ts
      old: |
        import { post } from "./http";
      new: |
        // Owner: site team

        import { post } from "./http";
    - path: controller/src/frame.rs
      old: |
        use crate::checksum::{checksum, verify};
      new: |
        // Owner: site team

        use crate::checksum::{checksum, verify};
    - path: controller/src/latch.rs
      old: |
        #[derive(Default)]
      new: |
        // Owner: site team

        #[derive(Default)]
    - path: dispatch/main.go
      old: |
        package main
      new: |
        // Owner: site team

        package main

- message: "Move Sunday deadlines to Monday and announce the date"
  edit:
    - path: api/lockers/expiry.py
      old: |2
            return due
      new: |2
            if due.weekday() == 6:
                due += timedelta(days=1)
            return due
    - path: api/lockers/notify.py
      old: |2
            return f"Parcel {parcel.tracking} has arrived. Your pickup code is {parcel.code}."
      new: |2
            return (
                f"Parcel {parcel.tracking} has arrived. Your pickup code is {parcel.code}. "
                f"Collect it by {deadline(parcel):%Y-%m-%d}."
            )
    - path: api/tests/test_notify.py
      old: |2
            assert not needs_reminder(Parcel("PL1"), datetime(2024, 1, 9))
      new: |2
            assert not needs_reminder(Parcel("PL1"), datetime(2024, 1, 9))


        def test_thursday_deposit_is_held_until_monday():
            parcel = Parcel("PL1", deposited_at=datetime(2024, 1, 4))
            assert "2024-01-08" in arrival_message(parcel)

- message: "Time out collectParcel requests on slow connections (#41)"
  edit:
    - path: client/src/http.ts
      old: |
        export async function post<T>(path: string, body: unknown, attempts = 3): Promise<T> {
          const response = await fetch(path, {
      new: |
        export async function post<T>(path: string, body: unknown, attempts = 3, timeout = 30_000): Promise<T> {
          const response = await fetch(path, {
            signal: AbortSignal.timeout(timeout),
    - path: client/src/http.ts
      old: |2
          if (attempts > 1 && shouldRetry(response.status)) return post(path, body, attempts - 1);
      new: |2
          if (attempts > 1 && shouldRetry(response.status)) return post(path, body, attempts - 1, timeout);
    - path: client/src/parcels.ts
      old: |2
          return post<Pickup>(collectPath(tracking), { code });
      new: |2
          return post<Pickup>(collectPath(tracking), { code }, 2, 5_000);

- message: "Keep trying to open doors while a controller reboots"
  edit:
    - path: dispatch/retry/backoff.go
      old: |
        const base = 100 * time.Millisecond
      new: |
        const base = 100 * time.Millisecond

        // MaxAttempts outlasts the five seconds that a controller needs to start.
        const MaxAttempts = 7
    - path: dispatch/door/door.go
      old: |2
        	for attempt := 0; attempt < 3; attempt++ {
      new: |2
        	for attempt := 0; attempt < retry.MaxAttempts; attempt++ {

- message: "Reset open_seconds when a Latch closes"
  edit:
    - path: controller/src/latch.rs
      old: |2
                self.open = false;
      new: |2
                self.open = false;
                self.open_seconds = 0;
    - path: controller/tests/hardware.rs
      old: |2
            assert!(Latch { open: true, open_seconds: 61 }.is_ajar());
        }
      new: |2
            assert!(Latch { open: true, open_seconds: 61 }.is_ajar());
        }

        #[test]
        fn closing_restarts_the_timer() {
            let mut latch = Latch { open: true, open_seconds: 61 };
            latch.close();
            assert_eq!(latch.open_seconds, 0);
        }
