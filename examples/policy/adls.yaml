# yaml-language-server: $schema=../../dist/policy.schema.json
version: 1

targets:
  lake:
    platform: adls # reached through the ARM_ variables, which `grantwise sandbox` sets
    owns:
      objects: [{ path: datalake/curated }]
    grants:
      # Data engineers list the filesystem.
      - {
          to: "group:c655d032-1083-4db4-8549-88aaefb62509",
          on: { path: datalake/curated },
          privileges: [r-x],
        }

      # Analysts read sales: what is there now, and what arrives later.
      - to: group:fd1c8dcd-c898-4b16-8598-5c0e33a74a3d
        on: { path: datalake/curated/sales }
        privileges: [read, execute]
        recursive: true
        traverse: true
      - {
          to: "group:fd1c8dcd-c898-4b16-8598-5c0e33a74a3d",
          on: { path: datalake/curated/sales },
          privileges: [read, execute],
          future: true,
        }

      # The ETL application delivers new files there.
      - to: user:631fd8e1-ffac-493e-847a-9eeeaeb7c7ff
        on: { path: datalake/curated/sales }
        privileges: [rwx]
        traverse: true
