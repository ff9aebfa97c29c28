import { isBlock } from "../../schema/schema.ts";
import { validate } from "../../schema/validate.ts";
import { isKnown, type Values } from "../../schema/value.ts";
import type { ResourceService, StateReply } from "../protocol/service.ts";
import { applyResource } from "./apply.ts";
import { type Context, declare } from "./context.ts";
import { Diagnostics } from "./diagnostics.ts";
import { IgnoredSets } from "./ignored.ts";
import { importResource } from "./import.ts";
import { recall, remember } from "./memory.ts";
import { planResource } from "./plan.ts";
import type { Planned } from "./plan-request.ts";
import { refresh, type Stored } from "./refresh.ts";
import { SCHEMA_VERSION, upgradeState } from "./upgrade.ts";

interface Standing {
  /** The block's values, for pointing at its arguments. */
  readonly about: Values | null;
  /** What stands if the request fails. A failed create leaves none, as Terraform would destroy a tainted one. */
  readonly state: Values | null;
  readonly private: Uint8Array;
}

/** The one lifecycle that every resource type has. */
export function serveResource(context: Context): ResourceService {
  const { resource, rollCall } = context;
  const digested = Object.entries(resource.schema).filter(
    ([, member]) => !isBlock(member) && member.digested,
  );

  const ignoredSets = new IgnoredSets(resource.schema);

  const answer = <T extends Stored>(
    standing: Standing,
    work: (diagnostics: Diagnostics) => Promise<T>,
  ): Promise<StateReply & Partial<T>> =>
    rollCall.attend(async () => {
      const diagnostics = new Diagnostics(context, standing.about);
      const result: Partial<T> = await work(diagnostics).catch((error: unknown) => {
        diagnostics.fail(error);
        return {};
      });
      const { state = standing.state, memory } = result;
      return {
        ...result,
        state,
        private: memory ? remember(memory) : standing.private,
        diagnostics: diagnostics.list,
      };
    });

  return {
    description: resource.description,
    schema: resource.schema,
    schemaVersion: SCHEMA_VERSION,

    validate(config) {
      ignoredSets.noteWritten(config);
      const findings = validate(resource.schema, config);
      const diagnostics = new Diagnostics(context, config);
      try {
        resource.check?.(config);
        if (isKnown(config) && findings.every(({ severity }) => severity !== "error"))
          declare(context, config);
      } catch (error) {
        diagnostics.fail(error);
      }
      return { diagnostics: [...findings, ...diagnostics.list] };
    },

    upgrade(stored, version) {
      const diagnostics = new Diagnostics(context, null);
      try {
        return { state: upgradeState(context, stored as Values, version), diagnostics: [] };
      } catch (error) {
        diagnostics.fail(error);
        return { state: null, diagnostics: diagnostics.list };
      }
    },

    read: (request) =>
      answer({ ...request, about: request.state }, async (diagnostics) =>
        refresh(context, request.state, recall(request.private), diagnostics),
      ),

    async plan(request) {
      const { prior, config } = request;
      ignoredSets.notePlanned(prior, config);
      const reply = await answer<Planned>(
        { ...request, about: config ?? prior, state: prior },
        async (diagnostics) => {
          const meant = ignoredSets.without({ config, memory: recall(request.private) });
          return planResource(context, { prior, config: meant.config }, meant.memory, diagnostics);
        },
      );
      const digestsSecret = digested.some(([name]) => reply.state?.[name] !== config?.[name]);
      return { ...reply, replacedBy: reply.replacedBy ?? [], digestsSecret };
    },

    async apply(request) {
      const { prior, config } = request;
      const diagnosed = await answer(
        { ...request, about: config ?? prior, state: prior },
        async (diagnostics) => {
          const meant = ignoredSets.without({ config, memory: recall(request.private) });
          return applyResource(context, { ...request, config: meant.config }, meant.memory, diagnostics);
        },
      );
      // What only a plan needed does not go into the state.
      const { block, spared, foreseen, moved, ...lasting } = recall(diagnosed.private);
      return { ...diagnosed, private: remember(lasting) };
    },

    import: (id) =>
      answer({ about: null, state: null, private: remember({}) }, () => importResource(context, id)),
  };
}
