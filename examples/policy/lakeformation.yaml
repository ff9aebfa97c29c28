# yaml-language-server: $schema=../../dist/policy.schema.json
# Try it with: grantwise sandbox -- grantwise plan -f examples/policy/lakeformation.yaml
version: 1

targets:
  lake:
    platform: lakeformation # reached as the AWS CLI would reach it
    owns:
      principals: [role/analyst, role/scientist]
    grants:
      - to: arn:aws:iam::222222222222:role/analyst
        on: { table: analytics.events }
        privileges: [SELECT, DESCRIBE]
      - to: arn:aws:iam::222222222222:role/analyst
        on: { table: analytics.customers }
        privileges: ["SELECT EXCEPT(first, last)"]
      - to: arn:aws:iam::222222222222:role/scientist
        on: { tagged_tables: tier=silver|gold & pii=no }
        privileges: [SELECT]
