entities:
  - name: Tarnpost API
    kind: service
    aliases: [shipping API]
    documents: [guides/versioning.md]
    relations: {sends_events_through: Towncrier}
  - name: Access token
    kind: credential
    aliases: [bearer token, login token]
    documents: [guides/authentication.md, guides/sandbox.md]
    relations: {grants_access_to: Tarnpost API}
  - name: Rate limit
    kind: limit
    aliases: [throttle, call cap]
    documents: [guides/rate-limits.md, tables/plans.csv]
    relations: {applies_to: Tarnpost API}
  - name: Idempotency key
    kind: header
    aliases: [dedupe key]
    documents: [guides/idempotency.md, endpoints/pickups.md]
    relations: {protects: Label}
  - name: Sandbox
    kind: environment
    aliases: [staging, test environment]
    documents: [guides/sandbox.md]
    relations: {imitates: Tarnpost API}
  - name: Shipment
    kind: resource
    aliases: [consignment]
    documents: [endpoints/shipments.md]
    relations: {has: Label, travels_by: Carrier service}
  - name: Label
    kind: resource
    aliases: [waybill, postage sticker]
    documents: [endpoints/labels.md]
    relations: {listed_on: Daily manifest}
  - name: Return
    kind: resource
    aliases: [RMA]
    documents: [endpoints/returns.md]
    relations: {reverses: Shipment, travels_by: Carrier service}
  - name: Carrier service
    kind: product
    aliases: [shipping method]
    documents: [tables/services.csv, endpoints/pickups.md]
  - name: Daily manifest
    kind: document
    aliases: [manifest, handover sheet]
    documents: [endpoints/labels.md]
  - name: Export manifest
    kind: file
    aliases: [manifest, export index]
    documents: [endpoints/exports.md]
  - name: Relay network
    kind: product
    aliases: [Relay, PUDO]
    documents: [endpoints/relay.md]
    relations: {accepts: Return}
  - name: Relay tool
    kind: program
    aliases: [Relay, webhook tunnel]
    documents: [sdks/relay.md]
    relations: {connects_to: Sandbox, maintained_by: Developer Tools}
  - name: Towncrier
    kind: system
    aliases: [webhooks, push notifications]
    documents: [webhooks/delivery.md, webhooks/signatures.md, support/incident-2025-03.md]
  - name: Client libraries
    kind: software
    aliases: [SDKs, bindings]
    documents: [sdks/libraries.md]
    relations: {maintained_by: Developer Tools}
  - name: Developer Tools
    kind: team
    aliases: [DevTools]
    documents: [sdks/libraries.md, sdks/relay.md]
  - name: Release review
    kind: process
    aliases: [go/no-go]
    documents: [releases/review.md]
    relations: {grades: Change register}
  - name: Change register
    kind: register
    aliases: [risk log]
    documents: [tables/changes.csv, releases/3.4.md, releases/3.5.md]
  - name: Error code
    kind: reference
    aliases: [fault code]
    documents: [support/errors.md, tables/errors.csv]
    relations: {returned_by: Tarnpost API}
