# yaml-language-server: $schema=../../dist/policy.schema.json
version: 1

profiles:
  reader: [SELECT, SHOW VIEW]
  writer: [SELECT, INSERT, UPDATE, DELETE]

targets:
  shop:
    platform: mysql # reached through MYSQL_ENDPOINT, MYSQL_USERNAME and MYSQL_PASSWORD
    owns:
      principals: ["shop_*", "billing_*"]
    roles: [shop_analyst]
    logins:
      - shop_api@%
      - shop_bi@%
      - { name: shop_contractor@%, locked: true }
    grants:
      - { to: shop_api@%, on: { database: shop }, profile: writer }
      - { to: shop_analyst, on: { database: shop }, profile: reader }
      - { to: shop_bi@%, roles: [shop_analyst], default: true }
    teams:
      - file: teams/billing.yaml
        owns: { principals: ["billing_*"], objects: [{ database: billing }] }
