# yaml-language-server: $schema=../../dist/policy.schema.json
# Try it: grantwise sandbox -- grantwise plan -f examples/policy/unity-catalog.yaml
version: 1

profiles:
  manager: [MANAGE, USE_CATALOG, USE_SCHEMA]
  reader: [USE_SCHEMA, SELECT]

targets:
  lakehouse:
    platform: unity-catalog # reached through DATABRICKS_HOST and a login, such as DATABRICKS_TOKEN
    owns:
      principals: ["*", account users]
      objects: [{ catalog: finance }, { catalog: main }]
    grants:
      # The operator manages finance through this line, so deleting it would be a lock-out.
      - { to: data-engineers, on: { catalog: finance }, profile: manager }
      - { to: [analysts, auditors], on: { catalog: finance }, privileges: [USE_CATALOG] }
      - { to: analysts, on: { schema: finance.ledger }, profile: reader }
      - { to: auditors, on: { schema: finance.ledger }, privileges: [USE_SCHEMA] }
      - { to: auditors, on: { table: finance.ledger.entries }, privileges: [SELECT] }
      - { to: account users, on: { catalog: main }, privileges: [USE CATALOG] }
      - { to: analysts, on: { schema: main.sales }, privileges: [USE_SCHEMA] }
      - { to: analysts, on: { table: "main.sales.*orders" }, privileges: [SELECT] }
