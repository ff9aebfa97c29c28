/** Each call of the protocol: decode the request, ask the service, encode its reply. */
import { Fault } from "../../engine/fault.ts";
import { isBlock, type Schema } from "../../schema/schema.ts";
import { isList, isValues, type Value, type Values } from "../../schema/value.ts";
import { diagnosticOf, encodeDiagnostic } from "./diagnostics.ts";
import type { Method } from "./grpc.ts";
import * as messages from "./messages.ts";
import type { Message, Read, Written } from "./protobuf.ts";
import type { Diagnostic, ProviderService, Reply, ResourceService } from "./service.ts";
import { decodeValues, encodeValues } from "./values.ts";
import { describeProvider, listResources } from "./wire-schema.ts";

export function providerMethods(provider: ProviderService): Record<string, Method> {
  const theProvider = (): ProviderService => provider;

  function namedResource({ typeName }: { readonly typeName: string }): ResourceService {
    const resource = Object.hasOwn(provider.resources, typeName) && provider.resources[typeName];
    if (resource) return resource;
    throw new Fault(
      "Unknown resource type",
      `This release of Grantwise does not serve ${typeName}. Remove "provider = grantwise" from the block.`,
    );
  }

  return {
    GetMetadata: () => messages.metadataReply.encode(listResources(provider)),
    GetProviderSchema: () => messages.schemaReply.encode(describeProvider(provider)),
    GetResourceIdentitySchemas: () => messages.empty.encode({}),
    GetFunctions: () => messages.empty.encode({}),

    ValidateProviderConfig: method(messages.validateProvider, theProvider, ({ schema }, request) =>
      provider.validate(decodeObject(schema, request.config)),
    ),

    ConfigureProvider: method(messages.configure, theProvider, ({ schema }, request) =>
      provider.configure(decodeObject(schema, request.config)),
    ),

    ValidateResourceConfig: method(messages.validateResource, namedResource, (resource, request) => {
      const config = decodeObject(resource.schema, request.config);
      if (!request.client.allowsWriteOnly) refuseWriteOnly(resource.schema, config, []);
      return resource.validate(config);
    }),

    UpgradeResourceState: method(messages.upgrade, namedResource, (resource, { stored, version }) => {
      if (stored.json === "") {
        throw new Fault(
          "State is too old",
          "This resource was last written by Terraform 0.11 or earlier. Apply once with the vendor's provider first.",
        );
      }
      const reply = resource.upgrade(JSON.parse(stored.json), version);
      return { ...reply, state: encodeValues(resource.schema, reply.state) };
    }),

    ReadResource: method(
      messages.read,
      namedResource,
      async (resource, request) => {
        const state = decodeValues(resource.schema, request.state);
        // Terraform reads even what an import did not find, and then says that it does not exist.
        if (!state) return { state: request.state, diagnostics: [] };
        const reply = await resource.read({ state, private: request.private });
        return { ...reply, state: encodeValues(resource.schema, reply.state) };
      },
      (request) => ({ state: request.state, private: request.private }),
    ),

    PlanResourceChange: method(messages.plan, namedResource, async (resource, request) => {
      const reply = await resource.plan({
        prior: decodeValues(resource.schema, request.prior),
        config: decodeValues(resource.schema, request.config),
        private: request.private,
      });
      return {
        ...reply,
        state: encodeValues(resource.schema, reply.state),
        replacedBy: reply.replacedBy.map((attribute) => ({ steps: [{ attribute }] })),
        // Without this flag Terraform refuses a planned value that is neither the configured nor the prior one.
        legacyTypeSystem: reply.digestsSecret,
      };
    }),

    ApplyResourceChange: method(
      messages.apply,
      namedResource,
      async (resource, request) => {
        const reply = await resource.apply({
          prior: decodeValues(resource.schema, request.prior),
          planned: decodeValues(resource.schema, request.planned),
          config: decodeValues(resource.schema, request.config),
          private: request.private,
        });
        return { ...reply, state: encodeValues(resource.schema, reply.state) };
      },
      (request) => ({ state: request.prior, private: request.private }),
    ),

    ImportResourceState: method(messages.importState, namedResource, async (resource, { typeName, id }) => {
      const reply = await resource.import(id);
      const imported = {
        typeName,
        state: encodeValues(resource.schema, reply.state),
        private: reply.private,
      };
      return { diagnostics: reply.diagnostics, imported: [imported] };
    }),

    StopProvider() {
      provider.stop();
      return messages.empty.encode({});
    },
  };
}

type WireDiagnostics = { readonly diagnostics?: readonly Written<typeof messages.diagnostic>[] };
type Answer<Wire> = Omit<Wire, "diagnostics"> & Reply;

/** A call that reports through diagnostics. Whatever it throws becomes one, beside what `onFailure` gives. */
function method<Request, Wire extends WireDiagnostics, Subject extends { readonly schema: Schema }>(
  codec: { readonly request: Message<Request, never>; readonly reply: Message<unknown, Wire> },
  subjectOf: (request: NoInfer<Request>) => Subject,
  answer: (subject: Subject, request: Request) => NoInfer<Answer<Wire> | Promise<Answer<Wire>>>,
  onFailure?: (request: Request) => NoInfer<Wire>,
): Method {
  return async (encoded) => {
    const request = codec.request.decode(encoded);
    let schema: Schema = {};
    const encode = (reply: object | undefined, diagnostics: readonly Diagnostic[]): Uint8Array =>
      codec.reply.encode({
        ...reply,
        diagnostics: diagnostics.map((diagnostic) => encodeDiagnostic(schema, diagnostic)),
      } as WireDiagnostics as Wire);
    try {
      const subject = subjectOf(request);
      schema = subject.schema;
      const reply = await answer(subject, request);
      return encode(reply, reply.diagnostics);
    } catch (error) {
      return encode(onFailure?.(request), [diagnosticOf(error)]);
    }
  };
}

function decodeObject(schema: Schema, value: Read<typeof messages.dynamicValue>): Values {
  const values = decodeValues(schema, value);
  if (!values) throw new TypeError("expected an object, and Terraform sent null");
  return values;
}

/** An older Terraform would keep the secret in its plan, and then reject the plan as a bug of ours. */
function refuseWriteOnly(schema: Schema, value: Value | undefined, at: readonly (string | number)[]): void {
  if (isList(value))
    for (const [index, item] of value.entries()) refuseWriteOnly(schema, item, [...at, index]);
  if (!isValues(value)) return;
  for (const [name, member] of Object.entries(schema)) {
    if (isBlock(member)) refuseWriteOnly(member.members, value[name], [...at, name]);
    else if (member.writeOnly && value[name] !== null) {
      throw new Fault(
        "Write-only arguments are not supported here",
        `${name} needs Terraform or OpenTofu 1.11 or later. Upgrade, or leave ${name} out.`,
        { at: [...at, name] },
      );
    }
  }
}
