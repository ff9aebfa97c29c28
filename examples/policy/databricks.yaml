# yaml-language-server: $schema=../../dist/policy.schema.json
# Try it: grantwise sandbox -- grantwise plan -f examples/policy/databricks.yaml
version: 1

targets:
  workspace:
    platform: databricks # reached through DATABRICKS_HOST and DATABRICKS_TOKEN
    owns:
      objects:
        - { cluster: etl }
        - { job: nightly-load }
        - { warehouse: reporting }
        - { directory: /Projects/reports }
    grants:
      - to: data-engineers
        on:
          [
            { cluster: etl },
            { job: nightly-load },
            { warehouse: reporting },
            { directory: /Projects/reports },
          ]
        privileges: [CAN_MANAGE]
      - { to: analysts, on: { cluster: etl }, privileges: [CAN_ATTACH_TO] }
      - { to: analysts, on: { warehouse: reporting }, privileges: [CAN_USE] }
      - { to: analysts, on: { notebook: "/Projects/reports/*" }, privileges: [CAN_RUN] }
