/** What an account holds. No listing shows an ACL, so each path that is found costs a request to read. */
import pLimit from "p-limit";
import { chunks } from "../../engine/collections.ts";
import { Fault, firstBulleted } from "../../engine/fault.ts";
import type { Identity } from "./access.ts";
import type { PathKind } from "./acl/rules.ts";
import { Accounts } from "./client/accounts.ts";
import { Dfs, type Listed } from "./client/dfs.ts";
import { Memo } from "./client/memo.ts";
import { type Location, textOf } from "./location.ts";
import type { AdlsSettings } from "./settings.ts";

/** How much of one tree is looked at. */
const MOST_PATHS = 25_000;
const AT_ONCE = 16;

export interface Found extends Location {
  readonly kind: PathKind;
}

export interface Tree {
  readonly below: readonly Listed[];
  /** What is left out, as sentences. */
  readonly unseen: readonly string[];
}

export class Inventory {
  readonly #accounts: Accounts;
  readonly #signal: AbortSignal;
  readonly #mostPaths: number;
  readonly #trees = new Memo<Tree>();

  constructor(settings: AdlsSettings, signal: AbortSignal, mostPaths: number = MOST_PATHS) {
    this.#accounts = new Accounts(settings, signal);
    this.#signal = signal;
    this.#mostPaths = mostPaths;
  }

  connection(): Promise<{ readonly host: string; readonly caller: Identity | undefined }> {
    return this.#accounts.connection();
  }

  forget(): void {
    this.#trees.clear();
  }

  async filesystems(account: string): Promise<string[]> {
    return (await this.#open({ account, filesystem: "", path: "" })).filesystems();
  }

  async existing(places: readonly Location[]): Promise<Found[]> {
    const found = await pLimit(AT_ONCE).map(places, async (at) => {
      const dfs = await this.#open(at);
      const acl = await dfs.accessControl();
      return acl === "no path" || acl === "no filesystem" || acl === "flat"
        ? []
        : [{ ...at, kind: await dfs.kind() }];
    });
    return found.flat();
  }

  async children(parents: readonly Location[]): Promise<Found[]> {
    const found = await pLimit(AT_ONCE).map(parents, async (at) => {
      const children = await (await this.#open(at)).children(Number.POSITIVE_INFINITY);
      if (children instanceof Fault) throw children;
      return children.map(({ path, kind }) => ({ ...at, path, kind }));
    });
    return found.flat();
  }

  tree(top: Location): Promise<Tree> {
    return this.#trees.get(textOf(top), async () => this.#explore(await this.#open(top)));
  }

  /** Level by level, so that what a limit cuts off is the deep end, where paths mostly hold what they inherited. */
  async #explore(dfs: Dfs): Promise<Tree> {
    const below: Listed[] = [];
    const [denied, cut]: [string[], string[]] = [[], []];
    for (let level = [dfs.at.path]; level.length > 0; ) {
      const start = below.length;
      for (const some of chunks(level, AT_ONCE)) {
        const room = this.#mostPaths - below.length;
        const listings =
          room > 0 ? await Promise.all(some.map((path) => dfs.on(path).children(room + 1))) : [];
        for (const [index, path] of some.entries()) {
          const children = listings[index];
          const left = this.#mostPaths - below.length;
          if (children instanceof Fault) denied.push(`/${path}`);
          else {
            below.push(...(children ?? []).slice(0, left));
            if (!children || children.length > left) cut.push(`/${path}`);
          }
        }
      }
      level = below.slice(start).flatMap(({ path, kind }) => (kind === "directory" ? path : []));
    }
    const unseen = [
      denied.length > 0 &&
        `In ${dfs.name}, the login needs r-x or a data role to list:${firstBulleted(denied)}`,
      cut.length > 0 &&
        `${dfs.name} holds over ${this.#mostPaths} paths. Name smaller trees to reach all that is in:${firstBulleted(cut)}`,
    ];
    return { below, unseen: unseen.filter((sentence) => sentence !== false) };
  }

  async #open(at: Location): Promise<Dfs> {
    return new Dfs(await this.#accounts.open(at.account, undefined), at, this.#signal);
  }
}
