# Synthetic and model-written: the root commit of a fictional repository, as path -> text.

README.md: |
  # Parcel lockers

  This repository is a synthetic, model-written sample. The service, its authors and its
  history are fictional, so scores measured on it say nothing about real code.

  | Folder | Language | Purpose |
  | --- | --- | --- |
  | api | Python | Deposits, pickups, fees and notifications |
  | dispatch | Go | Door commands, site health and courier routes |
  | client | TypeScript | The kiosk screen and its API client |
  | controller | Rust | The serial protocol, latches and battery |
  | billing | Java | Carrier invoices |

CHANGELOG.md: |
  # Changelog

  ## Unreleased

  ## 0.1.0

  - Deposit a parcel and collect it with a pickup code.
  - Charge a storage fee after the holding period.
  - Remind recipients before a parcel expires.
  - Open doors through the dispatch service.
  - Plan courier routes.
  - Invoice carriers every month.

docs/architecture.md: |
  # Architecture

  A courier deposits a parcel through the API, which allocates a compartment and sends
  the recipient a pickup code. Carriers follow the parcel through signed webhooks.

  The kiosk sends the code to the API. The dispatch service then opens the door and
  retries with a backoff if the controller does not answer.

  The controller reads frames from a serial line, verifies each checksum and releases
  the latch. Every site reports its battery level in a heartbeat.

  Billing turns each month's deposits into one invoice per carrier.

docs/pickup.md: |
  # Collecting a parcel

  1. Enter the pickup code from your notification on the keypad.
  2. Wait for the compartment door to open.
  3. Take the parcel and close the door.

  ## Late parcels

  We send a reminder before the holding period ends. After the deadline a storage fee
  applies for each day, until a courier returns the parcel to its sender.

  A site that is offline cannot check codes. Try again later.

api/lockers/__init__.py: |
  """The parcel locker API."""

  from .handlers import collect, deposit
  from .models import Compartment, Parcel
  from .store import Store

  __all__ = [
      "Compartment",
      "Parcel",
      "Store",
      "collect",
      "deposit",
  ]

api/lockers/models.py: |
  from dataclasses import dataclass
  from datetime import datetime

  SIZES = ["small", "medium", "large"]


  @dataclass
  class Compartment:
      number: int
      size: str
      occupied: bool = False


  @dataclass
  class Parcel:
      tracking: str
      size: str = "small"
      deposited_at: datetime = datetime(2024, 1, 1)
      compartment: int | None = None
      code: str = ""

api/lockers/store.py: |
  from .models import Compartment, Parcel


  class Store:
      """The parcels and compartments of one site."""

      def __init__(self, compartments: list[Compartment]):
          self.compartments = {c.number: c for c in compartments}
          self.parcels = {}

      def add(self, parcel: Parcel):
          self.parcels[parcel.tracking] = parcel
          self.compartments[parcel.compartment].occupied = True

      def remove(self, parcel: Parcel):
          del self.parcels[parcel.tracking]

api/lockers/allocation.py: |
  from .models import SIZES


  class SiteFull(Exception):
      """No free compartment can hold the parcel."""


  def fits(parcel, compartment):
      return SIZES.index(parcel.size) <= SIZES.index(compartment.size)


  def allocate(parcel, compartments):
      free = [c for c in compartments if not c.occupied]
      candidates = [c for c in free if fits(parcel, c)]
      if not candidates:
          raise SiteFull(parcel.tracking)
      return candidates[0]

api/lockers/codes.py: |
  import secrets

  ALPHABET = "0123456789ABCDEF"
  LENGTH = 6


  def new_code():
      return "".join(secrets.choice(ALPHABET) for _ in range(LENGTH))


  def matches(entered, expected):
      """Compare what the recipient typed with the pickup code."""
      return secrets.compare_digest(entered.encode(), expected.encode())

api/lockers/expiry.py: |
  from datetime import timedelta

  HOLDING_DAYS = 3


  def deadline(parcel):
      due = parcel.deposited_at + timedelta(days=HOLDING_DAYS)
      return due


  def days_overdue(parcel, now):
      return (now - deadline(parcel)).days


  def expired(parcels, now):
      return [p for p in parcels if now > deadline(p)]

api/lockers/fees.py: |
  from .expiry import days_overdue

  DAILY_CENTS = {"small": 50, "medium": 75, "large": 120}


  def storage_fee(parcel, now):
      """What the recipient owes at pickup, in cents."""
      fee = days_overdue(parcel, now) * DAILY_CENTS[parcel.size]
      return fee


  def outstanding(parcels, now):
      return sum(storage_fee(p, now) for p in parcels)

api/lockers/notify.py: |
  from datetime import timedelta

  from .expiry import deadline


  def arrival_message(parcel):
      return f"Parcel {parcel.tracking} has arrived. Your pickup code is {parcel.code}."


  def needs_reminder(parcel, now):
      remaining = deadline(parcel) - now
      return remaining <= timedelta(days=1)


  def reminders(parcels, now):
      return [f"Collect {p.tracking} soon." for p in parcels if needs_reminder(p, now)]

api/lockers/webhooks.py: |
  import hashlib
  import hmac
  import json


  def sign(secret, body):
      return hmac.new(secret, body, hashlib.sha256).hexdigest()


  def build_event(kind, parcel, secret):
      """The body and headers that tell a carrier about its parcel."""
      payload = {"kind": kind, "tracking": parcel.tracking, "code": parcel.code}
      body = json.dumps(payload).encode()
      return body, {"X-Signature": sign(secret, body)}

api/lockers/handlers.py: |
  from .allocation import allocate
  from .codes import matches, new_code
  from .fees import storage_fee
  from .notify import arrival_message


  def deposit(store, parcel):
      compartment = allocate(parcel, store.compartments.values())
      parcel.compartment = compartment.number
      parcel.code = new_code()
      store.add(parcel)
      return 201, {"message": arrival_message(parcel)}


  def collect(store, tracking, entered, now):
      parcel = store.parcels[tracking]
      if not matches(entered, parcel.code):
          return 403, {"error": "wrong pickup code"}
      store.remove(parcel)
      return 200, {"door": parcel.compartment, "fee": storage_fee(parcel, now)}

api/tests/test_allocation.py: |
  import pytest

  from lockers.allocation import SiteFull, allocate
  from lockers.models import Compartment, Parcel


  def test_skips_occupied_compartments():
      bank = [Compartment(1, "small", occupied=True), Compartment(2, "small")]
      assert allocate(Parcel("PL1"), bank).number == 2


  def test_large_parcel_needs_a_large_compartment():
      with pytest.raises(SiteFull):
          allocate(Parcel("PL1", "large"), [Compartment(1, "small")])

api/tests/test_fees.py: |
  from datetime import datetime

  from lockers.fees import outstanding, storage_fee
  from lockers.models import Parcel


  def test_charges_for_each_late_day():
      assert storage_fee(Parcel("PL1"), datetime(2024, 1, 6)) == 100


  def test_empty_site_owes_nothing():
      assert outstanding([], datetime(2024, 1, 6)) == 0

api/tests/test_notify.py: |
  from datetime import datetime

  from lockers.models import Parcel
  from lockers.notify import arrival_message, needs_reminder


  def test_arrival_message_has_the_code():
      assert "12AB34" in arrival_message(Parcel("PL1", code="12AB34"))


  def test_reminds_on_the_last_day():
      assert needs_reminder(Parcel("PL1"), datetime(2024, 1, 3, 12))

api/tests/test_handlers.py: |
  from datetime import datetime

  from lockers import Compartment, Parcel, Store, collect, deposit

  NOW = datetime(2024, 1, 2)


  def stocked():
      store, parcel = Store([Compartment(1, "small")]), Parcel("PL1")
      deposit(store, parcel)
      return store, parcel


  def test_wrong_code_is_refused():
      store, _ = stocked()
      assert collect(store, "PL1", "nope", NOW)[0] == 403

dispatch/go.mod: |
  module example.invalid/lockers/dispatch

  go 1.22

dispatch/main.go: |
  package main

  import (
  	"fmt"
  	"time"

  	"example.invalid/lockers/dispatch/health"
  	"example.invalid/lockers/dispatch/route"
  )

  func main() {
  	sites := []route.Site{
  		{Name: "harbour", Expired: 2, Beat: health.Heartbeat{Seen: time.Now(), Battery: 80}},
  	}
  	for _, stop := range route.Plan(sites) {
  		fmt.Println(stop.Name, stop.Beat.Status(time.Now()))
  	}
  }

dispatch/retry/backoff.go: |
  // Package retry spaces out repeated commands to a controller.
  package retry

  import "time"

  const base = 100 * time.Millisecond

  // Delay is the pause after the given failed attempt, counted from zero.
  func Delay(attempt int) time.Duration {
  	delay := base << attempt
  	return delay
  }

dispatch/retry/backoff_test.go: |
  package retry

  import (
  	"testing"
  	"time"
  )

  func TestDelayDoubles(t *testing.T) {
  	if got := Delay(2); got != 400*time.Millisecond {
  		t.Fatalf("got %v", got)
  	}
  }

dispatch/door/door.go: |
  // Package door sends commands to the compartment doors of a site.
  package door

  import (
  	"errors"
  	"time"

  	"example.invalid/lockers/dispatch/retry"
  )

  var ErrJammed = errors.New("latch is jammed")

  // Open asks the controller to release the latch of one compartment.
  func Open(send func(int) error, number int) error {
  	var err error
  	for attempt := 0; attempt < 3; attempt++ {
  		if err = send(number); err == nil {
  			return nil
  		}
  		time.Sleep(retry.Delay(attempt))
  	}
  	return err
  }

dispatch/door/door_test.go: |
  package door

  import "testing"

  func TestOpenSendsTheCompartmentNumber(t *testing.T) {
  	sent := 0
  	err := Open(func(number int) error {
  		sent = number
  		return nil
  	}, 4)
  	if err != nil || sent != 4 {
  		t.Fatalf("sent %d, error %v", sent, err)
  	}
  }

dispatch/health/heartbeat.go: |
  // Package health tracks which sites can be reached.
  package health

  import "time"

  type Heartbeat struct {
  	Seen    time.Time
  	Battery int
  }

  // Status summarises the latest heartbeat of a site.
  func (h Heartbeat) Status(now time.Time) string {
  	if now.Sub(h.Seen) > time.Minute {
  		return "offline"
  	}
  	return "online"
  }

dispatch/route/planner.go: |
  // Package route orders the sites that a courier visits.
  package route

  import (
  	"sort"

  	"example.invalid/lockers/dispatch/health"
  )

  type Site struct {
  	Name    string
  	Expired int
  	Beat    health.Heartbeat
  }

  // Plan puts the sites with the most expired parcels first.
  func Plan(sites []Site) []Site {
  	stops := append([]Site(nil), sites...)
  	sort.Slice(stops, func(i, j int) bool {
  		return stops[i].Expired > stops[j].Expired
  	})
  	return stops
  }

dispatch/route/planner_test.go: |
  package route

  import "testing"

  func TestBusiestSiteComesFirst(t *testing.T) {
  	stops := Plan([]Site{
  		{Name: "mill", Expired: 1},
  		{Name: "harbour", Expired: 5},
  	})
  	if stops[0].Name != "harbour" {
  		t.Fatalf("got %v", stops)
  	}
  }

client/package.json: |
  {
    "name": "lockers-kiosk",
    "version": "0.1.0",
    "private": true,
    "type": "module",
    "scripts": {
      "test": "tsx --test test/*.test.ts"
    },
    "devDependencies": {
      "tsx": "4.7.0"
    }
  }

client/package-lock.json: |
  {
    "name": "lockers-kiosk",
    "lockfileVersion": 3,
    "packages": {
      "": {
        "devDependencies": { "tsx": "4.7.0" }
      },
      "node_modules/tsx": {
        "version": "4.7.0",
        "dev": true
      }
    }
  }

client/src/http.ts: |
  export function shouldRetry(status: number): boolean {
    return status >= 400;
  }

  export async function post<T>(path: string, body: unknown, attempts = 3): Promise<T> {
    const response = await fetch(path, {
      method: "POST",
      body: JSON.stringify(body),
    });
    if (response.ok) return response.json();
    if (attempts > 1 && shouldRetry(response.status)) return post(path, body, attempts - 1);
    throw new Error(`request failed with status ${response.status}`);
  }

client/src/parcels.ts: |
  import { post } from "./http";

  export interface Pickup {
    door: number;
    fee: number;
  }

  export function collectPath(tracking: string): string {
    return `/parcels/${tracking}/collect`;
  }

  export function collectParcel(tracking: string, code: string): Promise<Pickup> {
    return post<Pickup>(collectPath(tracking), { code });
  }

client/src/format.ts: |
  export function formatFee(cents: number): string {
    return `EUR ${cents / 100}`;
  }

  export function formatDoor(door: number): string {
    return `Door ${door}`;
  }

  export function formatRemaining(hours: number): string {
    const days = Math.floor(hours / 24);
    return `${days} days left`;
  }

client/src/keypad.ts: |
  export const CODE_LENGTH = 6;

  export class Keypad {
    code = "";

    press(key: string): void {
      this.code += key;
    }

    get complete(): boolean {
      return this.code.length === CODE_LENGTH;
    }
  }

client/src/kiosk.ts: |
  import { formatDoor, formatFee } from "./format";
  import { Keypad } from "./keypad";
  import { collectParcel } from "./parcels";

  export async function submit(tracking: string, keypad: Keypad): Promise<string> {
    if (!keypad.complete) {
      return "Enter your pickup code";
    }
    const pickup = await collectParcel(tracking, keypad.code);
    const lines = [`${formatDoor(pickup.door)} is open`];
    lines.push(`Storage fee: ${formatFee(pickup.fee)}`);
    return lines.join("\n");
  }

client/test/format.test.ts: |
  import assert from "node:assert/strict";
  import { test } from "node:test";

  import { formatDoor, formatFee, formatRemaining } from "../src/format";

  test("shows fees in euros", () => {
    assert.equal(formatFee(125), "EUR 1.25");
  });

  test("labels doors and deadlines", () => {
    assert.equal(formatDoor(4), "Door 4");
    assert.equal(formatRemaining(50), "2 days left");
  });

client/test/keypad.test.ts: |
  import assert from "node:assert/strict";
  import { test } from "node:test";

  import { Keypad } from "../src/keypad";

  function typed(keys: string): Keypad {
    const keypad = new Keypad();
    for (const key of keys) keypad.press(key);
    return keypad;
  }

  test("six keys complete a code", () => {
    assert.ok(typed("12AB34").complete);
  });

controller/Cargo.toml: |
  [package]
  name = "controller"
  version = "0.1.0"
  edition = "2021"

controller/src/lib.rs: |
  //! Logic for the board that drives the doors of one site.

  pub mod battery;
  pub mod checksum;
  pub mod frame;
  pub mod latch;

  /// Releases the latch that a frame addresses.
  pub fn handle(bytes: &[u8], latches: &mut [latch::Latch]) -> Option<()> {
      let frame = frame::decode(bytes)?;
      latches[frame.door as usize].release();
      Some(())
  }

controller/src/checksum.rs: |
  //! Detects frames that were damaged on the serial line.

  pub fn checksum(bytes: &[u8]) -> u8 {
      let mut sum = 0u8;
      for byte in bytes {
          sum ^= byte;
      }
      sum
  }

  pub fn verify(bytes: &[u8], expected: u8) -> bool {
      checksum(bytes) == expected
  }

controller/src/frame.rs: |
  use crate::checksum::{checksum, verify};

  const START: u8 = 0x7e;

  pub struct Frame {
      pub door: u8,
      pub command: u8,
  }

  pub fn encode(frame: &Frame) -> [u8; 4] {
      [START, frame.door, frame.command, checksum(&[frame.door, frame.command])]
  }

  pub fn decode(bytes: &[u8]) -> Option<Frame> {
      if bytes[0] != START || !verify(&bytes[1..3], bytes[3]) {
          return None;
      }
      Some(Frame { door: bytes[1], command: bytes[2] })
  }

controller/src/latch.rs: |
  #[derive(Default)]
  pub struct Latch {
      pub open: bool,
      pub open_seconds: u32,
  }

  impl Latch {
      pub fn release(&mut self) {
          self.open = true;
      }

      pub fn close(&mut self) {
          self.open = false;
      }

      pub fn tick(&mut self) {
          self.open_seconds += u32::from(self.open);
      }
  }

controller/src/battery.rs: |
  //! The backup battery keeps the latches working through a power cut.

  const EMPTY_MV: u32 = 10_500;
  const FULL_MV: u32 = 12_700;

  pub fn percent(millivolts: u32) -> u32 {
      (millivolts - EMPTY_MV) * 100 / (FULL_MV - EMPTY_MV)
  }

  pub fn is_low(millivolts: u32) -> bool {
      percent(millivolts) < 20
  }

controller/tests/protocol.rs: |
  use controller::frame::{decode, encode, Frame};

  #[test]
  fn frames_round_trip() {
      let bytes = encode(&Frame { door: 3, command: 1 });
      assert_eq!(decode(&bytes).unwrap().door, 3);
  }

  #[test]
  fn damaged_frames_are_dropped() {
      assert!(decode(&[0x7e, 3, 1, 0xff]).is_none());
  }

controller/tests/hardware.rs: |
  use controller::{battery, latch::Latch};

  #[test]
  fn release_opens_the_door() {
      let mut latch = Latch::default();
      latch.release();
      assert!(latch.open);
  }

  #[test]
  fn full_battery_is_not_low() {
      assert!(!battery::is_low(12_700));
  }

billing/src/main/java/lockers/Tariff.java: |
  package lockers;

  /** What a carrier pays for one deposit, in cents. */
  public final class Tariff {
      public static int depositFee(String size) {
          return switch (size) {
              case "small" -> 40;
              case "medium" -> 60;
              default -> 90;
          };
      }
  }

billing/src/main/java/lockers/Invoice.java: |
  package lockers;

  import java.util.LinkedHashMap;
  import java.util.Map;

  public final class Invoice {
      private final Map<String, Integer> fees = new LinkedHashMap<>();

      public void add(String tracking, String size) {
          fees.put(tracking, Tariff.depositFee(size));
      }

      public int total() {
          int sum = fees.values().stream().mapToInt(Integer::intValue).sum();
          return sum;
      }
  }

billing/src/test/java/lockers/InvoiceTest.java: |
  package lockers;

  import static org.junit.jupiter.api.Assertions.assertEquals;

  import org.junit.jupiter.api.Test;

  class InvoiceTest {
      @Test
      void addsUpDeposits() {
          Invoice invoice = new Invoice();
          invoice.add("PL1", "small");
          invoice.add("PL2", "large");
          assertEquals(130, invoice.total());
      }
  }
