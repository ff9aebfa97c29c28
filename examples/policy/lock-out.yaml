# yaml-language-server: $schema=../../dist/policy.schema.json
#
# This policy is refused. The sandbox's operator manages the catalog finance only through data-engineers.
# Here that group loses MANAGE, and the operator's own line says that it should not have it either.
#
#   grantwise sandbox -- grantwise plan -f lock-out.yaml
version: 1

targets:
  finance:
    platform: unity-catalog
    owns:
      principals: [data-engineers, engineer@example.com]
      objects: [{ catalog: finance }]
    grants:
      - to: [data-engineers, engineer@example.com]
        on: { catalog: finance }
        privileges: [USE CATALOG, USE SCHEMA]
