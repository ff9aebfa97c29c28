/**
 * What a platform adds to be a target of policies: a `Dialect`, which works offline, and the `Site` that it
 * connects to. Both only translate between a policy's words and the platform's declarations and facts.
 * Files, profiles, teams, dates, `owns`, `*`, planning, applying and printing are done for all alike.
 * `targets/mysql` is the model, and docs/adding-a-target.md the guide.
 */
import type { Fact, LiveEntity, Ref } from "../engine/model.ts";
import type { Platform, Snapshot } from "../engine/platform.ts";
import type { PlatformEntry } from "../platforms/entry.ts";
import type { Schema, ValuesOf } from "../schema/schema.ts";
import type { Selector } from "./names.ts";

/** A line's `roles: [r]` is this privilege on `{ role: r }`. A dialect that has the kind `role` has such lines. */
export const MEMBER = "MEMBER";

export interface Dialect<D = unknown, X = unknown, S extends Schema = Schema> {
  /** Its settings are what a target's `connection` takes. */
  readonly entry: PlatformEntry<D, X, S>;
  /** What `on`, `owns.objects` and `KIND:NAME` may name. An object is a `Ref` of one of these kinds. */
  readonly kinds: Readonly<Record<string, Kind>>;
  /** The keys that a grant line may add, such as `grantable` and `future`. */
  readonly options: Readonly<Record<string, Option>>;
  /** With this, a target may list `logins` and `roles`. These are the keys of a login, beside `name`. */
  readonly loginOptions?: Readonly<Record<string, Option>>;

  /** One spelling for each principal. Patterns pass through it too, with their `*`. */
  principal(text: string): string;
  /** Shorter names by which a pattern or `access` reaches a principal, as `app` reaches `app@%`. */
  aliases?(principal: string): readonly string[];
  /** Why a plain name can be none of its principals. Then `access` cannot say that such a one holds nothing. */
  misnomer?(name: string): string | undefined;
  /** Built in: no pattern owns it unless it spells it out. */
  isReserved(principal: string): boolean;

  /** One spelling for the parts of each object's name. Patterns pass through it too, with their `*`. */
  normalize?(kind: string, path: readonly string[]): readonly string[];
  /** All the objects that contain this one, however far up. Owning any of them owns it. */
  parents(object: Ref): readonly Ref[];

  /** Throws a Fault for what is wrong on any server. `grant.on` may still hold a `*`. */
  check(grant: Grant): void;
  checkAccount?(account: Account): void;

  /** Load the code that needs a server here, with `import()`. `settings` are those that opened `platform`. */
  connect(platform: Platform<D, X>, settings: ValuesOf<S>, signal: AbortSignal): Promise<Site<D, X>>;
}

export interface Kind {
  readonly description: string;
  /** The parts of a name, for messages: `["database", "table"]`. None if there is only one such object. */
  readonly parts: readonly string[];
  /** What joins the parts, if not a dot. `*` never crosses it. A name of one part is never split. */
  readonly separator?: string;
  /** The last part may be left out or repeated, as in a path. */
  readonly nests?: true;
  /** A name begins with the separator, which alone names the root. */
  readonly rooted?: true;
}

export interface Option {
  readonly type: "flag" | "text" | "list";
  readonly description: string;
  /** A line with it gives the plain grant too, as with `grantable`. Otherwise it is another grant, as with `future`. */
  readonly extends?: true;
}

/** What is left out or `false` is absent. */
export type Options = Readonly<Record<string, true | string | readonly string[] | undefined>>;

/** One line of a policy, for one principal and one object. */
export interface Grant {
  readonly to: string;
  readonly on: Ref;
  /** As the user typed them. */
  readonly privileges: readonly string[];
  readonly options: Options;
  /** It may lie outside `owns`, so it says nothing about what else the principal should hold there. */
  readonly additive: boolean;
}

/** A login or a role. It is created if it is missing, and never dropped. */
export interface Account {
  readonly kind: "login" | "role";
  readonly name: string;
  readonly options: Options;
}

/** A fact in a policy's words. Declaring it must give that fact again. */
export interface Entry {
  readonly to: string;
  readonly on: Ref;
  readonly privilege: string;
  readonly options?: Options;
  /** It is not revoked for being left out, unless a declaration's own claim owns it: an owner, a default role. */
  readonly passive?: boolean;
}

/** What a target owns, less its exceptions. It may be used to list less; what is found is filtered again. */
export interface Reach {
  /** Undefined means all. Each includes what is under it. */
  readonly objects: readonly Selector[] | undefined;
  hasPrincipal(principal: string): boolean;
  hasObject(object: Ref): boolean;
}

/** One connected server, workspace or account. It lives for one command, so it may keep what it lists. */
export interface Site<D = unknown, X = unknown> {
  /** Two targets are on the same server when these are equal. It is printed, so it holds no secret. */
  readonly server: string;
  /** They are on the same server too when these are equal, whatever their addresses. A clone's must differ. */
  readonly instance?: string;
  /** Who is connected. */
  readonly identity: string;
  /** This server ignores case in the names of objects, and `spell` and `list` give them in lower case. */
  readonly caseless?: boolean;

  /** The live objects that a selector may match. More will do, as they are filtered. */
  list(selector: Selector): Promise<readonly Ref[]>;

  /**
   * Declarations that want nothing, and that when placed and read show every fact within reach: one for each
   * object, database or account. They are never applied. `unseen` is what could not be listed, as sentences.
   * Each plan begins with this, the one that checks an apply too.
   */
  survey(reach: Reach): Promise<{ readonly probes: readonly D[]; readonly unseen?: readonly string[] }>;

  /**
   * The declarations that a Terraform block with this grant would make. Those of several lines add up, and
   * whatever their claims own, only `owns` decides what is revoked. The guard is shown them as what is spelt
   * out, so make them authoritative unless the grant is additive. A Fault is reported at the line.
   */
  declare(grant: Grant): readonly D[] | Promise<readonly D[]>;
  declareAccount?(account: Account): readonly D[];

  /** Pure. Undefined for what the server puts there by itself, which no policy owns: masks, inherited entries. */
  spell(fact: Fact, live: Snapshot<X>): Entry | undefined;
  spellAccount?(entity: LiveEntity): Account | undefined;
  /** A shorter list that declares the same, such as ALL. */
  abbreviate?(on: Ref, privileges: readonly string[]): readonly string[];

  /** For `import`: leaves out what the lines for the other entries already allow, such as inherited copies. */
  condense?(entries: readonly Entry[]): readonly Entry[];

  /** Who reaches an object. `privilege` is as typed: refuse an unknown one, and count those that imply it. */
  whoCan(object: Ref, privilege: string | undefined): Promise<Answer>;
  /** What the matching principals reach. `reach` is a hint for platforms that cannot list everything. */
  access(matches: (principal: string) => boolean, reach: readonly Reach[]): Promise<Answer>;

  /** For `import --format hcl`: the resources that hold some access. Their arguments come from importing them. */
  resources(
    entries: readonly Entry[],
    accounts: readonly Account[],
  ): readonly ResourceId[] | Promise<readonly ResourceId[]>;

  /** For what it opened beside the platform, which is closed for it. */
  close?(): Promise<void>;
}

export interface Answer {
  readonly routes: readonly Route[];
  /** What could not be read this time, as sentences. Any of these fails `--expect-none`. */
  readonly unseen: readonly string[];
  /** What else the reader should know, such as kinds of route that are never followed. */
  readonly notes?: readonly string[];
}

/** One way in which a principal comes by one privilege. */
export interface Route {
  readonly principal: string;
  readonly privilege: string;
  /** Where the privilege is held, which may be above or below the object that was asked about. */
  readonly on: Ref;
  /** The hops from the principal, such as `["group analysts", "group staff"]` or `["owner"]`. None if it is direct. */
  readonly via: readonly string[];
  /** What limits it, such as "after SET ROLE". */
  readonly condition?: string;
  /** Who holds the stored grant that it rests on, if it rests on one. That tells which policy owns it. */
  readonly holder?: string;
}

/** Repeats are dropped. */
export interface ResourceId {
  readonly type: string;
  readonly id: string;
}
