import type { GlueClient } from "@aws-sdk/client-glue";
import {
  GetLFTagExpressionCommand,
  GetResourceLFTagsCommand,
  type LFTagPair,
} from "@aws-sdk/client-lakeformation";
import pLimit from "p-limit";
import { callAws } from "../../connect/aws/call.ts";
import type { AwsSession } from "../../connect/aws/session.ts";
import { getOrCreate } from "../../engine/collections.ts";
import { Fault, isFault, messageOf } from "../../engine/fault.ts";
import { noteProgress } from "../../engine/lifeline.ts";
import { type Client, Refusal } from "./client.ts";
import type { Target, Term } from "./declaration.ts";
import { type Holding, isCreator } from "./model.ts";
import { visibleTags } from "./read/tags.ts";
import type { Tagging, Tags } from "./routes.ts";
import { EVERYTHING } from "./selection.ts";
import { resourceOf } from "./wire.ts";

const GLUE_CALLS_AT_ONCE = 10;

/** All that each takes. */
const FORMS = { link: ["DESCRIBE", "DROP"], view: ["ALL", "DESCRIBE", "DROP", "SELECT"] } as const;

interface Listed {
  readonly name: string;
  readonly form: keyof typeof FORMS | undefined;
}

type Pages = (
  glue: typeof import("@aws-sdk/client-glue"),
  client: GlueClient,
  options: { abortSignal: AbortSignal },
) => AsyncIterable<Listed[]>;

/** What exists in the Data Catalog, as far as the operator is shown. A null catalog is the caller's. */
export class Inventory {
  readonly #aws: AwsSession;
  readonly #client: Client;
  readonly #limit = pLimit(GLUE_CALLS_AT_ONCE);
  readonly #listed = new Map<string, Promise<Listed[]>>();
  #glue: GlueClient | undefined;

  constructor(aws: AwsSession, client: Client) {
    this.#aws = aws;
    this.#client = client;
  }

  databases(catalog: string | null): Promise<Listed[]> {
    return this.#list("GetDatabases", [catalog], async function* ({ paginateGetDatabases }, client, options) {
      const input = { CatalogId: catalog ?? undefined };
      for await (const { DatabaseList = [] } of paginateGetDatabases({ client }, input, options))
        yield DatabaseList.map(({ Name = "", TargetDatabase }) => ({
          name: Name,
          form: TargetDatabase && "link",
        }));
    });
  }

  tables(catalog: string | null, DatabaseName: string): Promise<Listed[]> {
    return this.#list(
      "GetTables",
      [catalog, DatabaseName],
      async function* ({ paginateGetTables }, client, options) {
        const input = { CatalogId: catalog ?? undefined, DatabaseName };
        for await (const { TableList = [] } of paginateGetTables({ client }, input, options)) {
          yield TableList.map(({ Name = "", TargetTable, TableType }) => ({
            name: Name,
            form: TargetTable ? "link" : TableType === "VIRTUAL_VIEW" ? "view" : undefined,
          }));
        }
      },
    );
  }

  /** A view or a link takes fewer permissions, so only the Data Catalog can tell that a holder has them all. */
  async wasCreatedBy(holding: Holding): Promise<boolean> {
    const { target } = holding;
    if (isCreator(holding)) return true;
    if ((target.kind !== "database" && target.kind !== "table") || !isCreator(holding, FORMS.link))
      return false;
    const [beside, own] =
      target.kind === "table"
        ? [await this.tables(target.catalog, target.database), target.table]
        : [await this.databases(target.catalog), target.database];
    const form = beside.find(({ name }) => name.toLowerCase() === own.toLowerCase())?.form;
    return form !== undefined && isCreator(holding, FORMS[form]);
  }

  async tagKeys(owner: string, account: string): Promise<string[]> {
    const tags = await visibleTags(this.#client, account);
    if (tags instanceof Refusal)
      throw new Fault("Cannot list the LF-tags", `${tags}. Allow lakeformation:ListLFTags.`);
    return tags.filter((tag) => tag.owner === owner).map(({ key }) => key);
  }

  /** The tags of a database or a table. One that is assigned lower down goes before an inherited one. */
  async tagging(target: Target): Promise<Tagging | Refusal> {
    const command = new GetResourceLFTagsCommand({ Resource: resourceOf(target, EVERYTHING) });
    const reply = await this.#client.ask((sdk, options) => sdk.send(command, options));
    if (reply instanceof Refusal) return reply;
    const tags = assigned(reply.LFTagsOnTable, assigned(reply.LFTagOnDatabase));
    const columns = (reply.LFTagsOnColumns ?? []).map(({ Name = "", LFTags }) => ({
      name: Name,
      tags: assigned(LFTags, tags),
    }));
    return { tags, columns };
  }

  async expression(catalog: string | null, Name: string): Promise<Term[] | Refusal> {
    const command = new GetLFTagExpressionCommand({ CatalogId: catalog ?? undefined, Name });
    const reply = await this.#client.ask((sdk, options) => sdk.send(command, options));
    if (reply instanceof Refusal) return reply;
    return (reply.Expression ?? []).map(({ TagKey = "", TagValues = [] }) => ({
      key: TagKey,
      values: TagValues,
    }));
  }

  #list(action: string, where: readonly (string | null)[], pages: Pages): Promise<Listed[]> {
    return getOrCreate(this.#listed, JSON.stringify(where), () => this.#fetch(action, pages));
  }

  async #fetch(action: string, pages: Pages): Promise<Listed[]> {
    const glue = await import("@aws-sdk/client-glue");
    const client = this.#glue ?? new glue.GlueClient(this.#aws.configFor("glue"));
    this.#glue = client;
    const { signal } = this.#client;
    const list = (): Promise<Listed[]> =>
      callAws(client, signal, async (options) => {
        const items: Listed[] = [];
        for await (const page of pages(glue, client, options)) {
          noteProgress(signal);
          items.push(...page);
        }
        return items;
      });
    return this.#limit(list).catch((cause: unknown) => {
      signal.throwIfAborted();
      if (isFault(cause)) throw cause;
      if (cause instanceof glue.EntityNotFoundException) return [];
      const [found] = messageOf(cause).split("\n", 1);
      throw new Fault("Cannot list the Data Catalog", `${found}. Allow glue:${action}.`, { cause });
    });
  }
}

function assigned(pairs: readonly LFTagPair[] = [], inherited: Tags = new Map()): Tags {
  const own = pairs.map(({ TagKey = "", TagValues: [value = ""] = [] }): [string, string] => [
    TagKey.toLowerCase(),
    value.toLowerCase(),
  ]);
  return new Map([...inherited, ...own]);
}
