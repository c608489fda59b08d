entities:
- name: Corvane D35
  kind: vehicle
  aliases: [D35, diesel van, mule]
  documents: [maintenance/diesel-van-servicing.md, maintenance/severe-duty.md]
  relations: {recovered_by: Tolland Rescue}
- name: Elmora E40
  kind: vehicle
  aliases: [E40, electric van, whisperer]
  documents: [maintenance/electric-van-servicing.md, energy/charging.md, incidents/battery-damage.md]
  relations: {based_at: Kestrel Park, recovered_by: Tolland Rescue}
- name: Brannock R18
  kind: vehicle
  aliases: [R18, rigid, box truck]
  documents: [maintenance/heavy-inspections.md, maintenance/severe-duty.md]
  relations: {recovered_by: Greyfell Heavy Haul}
- name: Brannock T44
  kind: vehicle
  aliases: [T44, tractor unit, artic]
  documents: [maintenance/heavy-inspections.md]
  relations: {based_at: Saltmarsh, recovered_by: Greyfell Heavy Haul}
- name: Kestrel Park
  kind: depot
  aliases: [Kestrel, KPK]
  documents: [depots/kestrel-park.md, tables/depots.csv]
  relations: {uses_workshop: Oxley Cross}
- name: Saltmarsh
  kind: depot
  aliases: [port depot, SLM]
  documents: [depots/saltmarsh.md, tables/depots.csv]
- name: Northgate
  kind: depot
  aliases: [HQ depot, NGT]
  documents: [depots/northgate.md, tables/depots.csv]
- name: Oxley Cross
  kind: depot
  aliases: [OXC]
  documents: [tables/depots.csv, tables/charging-tariffs.csv]
- name: Kestrel tracking unit
  kind: device
  aliases: [Kestrel, GPS tracker]
  documents: [telematics/kestrel-unit.md]
  relations: {made_by: Quillon Systems}
- name: Harrier camera
  kind: device
  aliases: [Harrier, dashcam]
  documents: [telematics/harrier-camera.md]
- name: Harrier programme
  kind: scheme
  aliases: [Harrier, trainee scheme]
  documents: [drivers/apprentices.md]
- name: Pennant card
  kind: payment card
  aliases: [fuel card]
  documents: [energy/fuel-cards.md]
  relations:
    used_for: [Corvane D35, Brannock R18, Brannock T44]
- name: Tolland Rescue
  kind: supplier
  documents: [incidents/breakdowns.md, tables/suppliers.csv]
- name: Greyfell Heavy Haul
  kind: supplier
  aliases: [Greyfell]
  documents: [incidents/breakdowns.md, tables/suppliers.csv]
- name: Lumen Reach
  kind: supplier
  documents: [energy/charging.md, tables/suppliers.csv]
- name: Quillon Systems
  kind: supplier
  aliases: [Quillon]
  documents: [telematics/kestrel-unit.md, tables/suppliers.csv]
