import { type Attribute, type AttributeType, type Block, isBlock, type Schema } from "../../schema/schema.ts";
import * as messages from "./messages.ts";
import type { Written } from "./protobuf.ts";
import type { ProviderService } from "./service.ts";

/** Only what belongs to a resource has a plan and a state, so only there is anything computed or write-only. */
type Owner = "provider" | "resource";

const WIRE_TYPES: Record<AttributeType, string> = {
  string: '"string"',
  number: '"number"',
  bool: '"bool"',
  "set(string)": '["set","string"]',
  "list(string)": '["list","string"]',
  "map(string)": '["map","string"]',
};

/** With `schemaOptional`, Terraform asks for the schema once per command instead of once per launch. */
const capabilities = { planDestroy: true, schemaOptional: true };

export function describeProvider(provider: ProviderService): Written<typeof messages.schemaReply> {
  return {
    capabilities,
    provider: { block: describeBlock(provider.schema, "", "provider") },
    resources: Object.entries(provider.resources).map(([typeName, resource]) => ({
      typeName,
      schema: {
        version: resource.schemaVersion,
        block: describeBlock(resource.schema, resource.description, "resource"),
      },
    })),
  };
}

export function listResources(provider: ProviderService): Written<typeof messages.metadataReply> {
  return { capabilities, resources: Object.keys(provider.resources).map((typeName) => ({ typeName })) };
}

function describeBlock(schema: Schema, description: string, owner: Owner): Written<typeof messages.block> {
  const attributes: Written<typeof messages.attribute>[] = [];
  const blocks: Written<typeof messages.nestedBlock>[] = [];
  for (const [name, member] of Object.entries(schema)) {
    if (isBlock(member)) blocks.push({ name, ...describeNested(member, owner) });
    else attributes.push({ name, ...describeAttribute(member, owner) });
  }
  return { attributes, blocks, description };
}

function describeNested(block: Block, owner: Owner): Written<typeof messages.nestedBlock> {
  return {
    block: messages.block.encode(describeBlock(block.members, block.description, owner)),
    nesting: messages.NESTING[block.nesting],
    min: block.min,
    // Terraform wants the two bounds of a single block to be equal: 1 if it is required, and otherwise 0.
    max: block.nesting === "single" ? block.min : block.max,
  };
}

function describeAttribute(attribute: Attribute, owner: Owner): Written<typeof messages.attribute> {
  const filledIn = attribute.computed || attribute.default !== undefined;
  return {
    type: WIRE_TYPES[attribute.type],
    description: attribute.description,
    required: attribute.required,
    optional: !attribute.required,
    computed: owner === "resource" && filledIn && !attribute.required && !attribute.writeOnly,
    sensitive: attribute.sensitive,
    deprecated: attribute.deprecated !== undefined,
    writeOnly: owner === "resource" && attribute.writeOnly,
  };
}
