# yaml-language-server: $schema=../../../dist/policy.schema.json
version: 1

logins: [billing_api@%, billing_audit@%]
grants:
  - { to: billing_api@%, on: { database: billing }, profile: writer }
  - { to: billing_audit@%, on: { database: billing }, profile: reader, until: 2030-01-31 }
