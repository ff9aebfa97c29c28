/** The parts of Terraform's plugin protocol 6 that we serve. The names are ours; the numbers must match. */
import { bool, bytes, int, message, repeated, string } from "./protobuf.ts";

export const SEVERITY = { error: 1, warning: 2 } as const;
export const NESTING = { single: 1, list: 2, set: 3 } as const;

export const empty = message({});

export const dynamicValue = message({ msgpack: [1, bytes], json: [2, bytes] });

export const step = message({ attribute: [1, string], key: [2, string], index: [3, int] });

const path = message({ steps: [1, repeated(step)] });

export const diagnostic = message({
  severity: [1, int],
  summary: [2, string],
  detail: [3, string],
  path: [4, path],
});

const diagnostics = repeated(diagnostic);

export const attribute = message({
  name: [1, string],
  /** The type in JSON, such as `["set","string"]`. */
  type: [2, string],
  description: [3, string],
  required: [4, bool],
  optional: [5, bool],
  computed: [6, bool],
  sensitive: [7, bool],
  deprecated: [9, bool],
  writeOnly: [11, bool],
});

export const nestedBlock = message({
  name: [1, string],
  /** An encoded `block`, which is how the wire carries one message inside another. */
  block: [2, bytes],
  nesting: [3, int],
  min: [4, int],
  max: [5, int],
});

export const block = message({
  attributes: [2, repeated(attribute)],
  blocks: [3, repeated(nestedBlock)],
  description: [4, string],
});

const schema = message({ version: [1, int], block: [2, block] });

export const capabilities = message({ planDestroy: [1, bool], schemaOptional: [2, bool] });

export const metadataReply = message({
  capabilities: [1, capabilities],
  resources: [4, repeated(message({ typeName: [1, string] }))],
});

export const schemaReply = message({
  provider: [1, schema],
  resources: [2, repeated(message({ typeName: [1, string], schema: [2, schema] }))],
  capabilities: [6, capabilities],
});

export const validateProvider = {
  request: message({ config: [1, dynamicValue] }),
  reply: message({ diagnostics: [2, diagnostics] }),
};

export const configure = {
  request: message({ config: [2, dynamicValue] }),
  reply: message({ diagnostics: [1, diagnostics] }),
};

export const validateResource = {
  request: message({
    typeName: [1, string],
    config: [2, dynamicValue],
    client: [3, message({ allowsWriteOnly: [2, bool] })],
  }),
  reply: message({ diagnostics: [1, diagnostics] }),
};

export const upgrade = {
  request: message({ typeName: [1, string], version: [2, int], stored: [3, message({ json: [1, string] })] }),
  reply: message({ state: [1, dynamicValue], diagnostics: [2, diagnostics] }),
};

export const read = {
  request: message({ typeName: [1, string], state: [2, dynamicValue], private: [3, bytes] }),
  reply: message({ state: [1, dynamicValue], diagnostics: [2, diagnostics], private: [3, bytes] }),
};

export const plan = {
  request: message({
    typeName: [1, string],
    prior: [2, dynamicValue],
    config: [4, dynamicValue],
    private: [5, bytes],
  }),
  reply: message({
    state: [1, dynamicValue],
    replacedBy: [2, repeated(path)],
    private: [3, bytes],
    diagnostics: [4, diagnostics],
    legacyTypeSystem: [5, bool],
  }),
};

export const apply = {
  request: message({
    typeName: [1, string],
    prior: [2, dynamicValue],
    planned: [3, dynamicValue],
    config: [4, dynamicValue],
    private: [5, bytes],
  }),
  reply: message({ state: [1, dynamicValue], private: [2, bytes], diagnostics: [3, diagnostics] }),
};

export const importState = {
  request: message({ typeName: [1, string], id: [2, string] }),
  reply: message({
    imported: [
      1,
      repeated(message({ typeName: [1, string], state: [2, dynamicValue], private: [3, bytes] })),
    ],
    diagnostics: [2, diagnostics],
  }),
};
