import { bulleted, Fault } from "../../engine/fault.ts";
import { type Ref, ref } from "../../engine/model.ts";
import type { Catalog, Securable } from "./catalog.ts";
import type { PrivilegesDeclaration } from "./declaration.ts";
import { missingObject } from "./existence.ts";
import { objectSql } from "./model.ts";
import { isRoutine, parseSignature, sameArguments } from "./signature.ts";

/** An object that a declaration names, whether or not the server has it. */
export interface Target {
  readonly on: Ref;
  readonly obstacle?: Fault;
}

export function targetsOf(declared: PrivilegesDeclaration, catalog: Catalog): Target[] {
  const { type, database, schema, objects } = declared;
  const exactly = (on: Ref, part: string): Target => ({
    on,
    obstacle: catalog.objects.has(on.key) ? undefined : missingObject(on, part),
  });
  if (type === "database") return [exactly(ref(type, database), "database")];
  if (type === "schema") return [exactly(ref(type, database, schema), "schema")];
  if (!schema) return objects.map((name) => exactly(ref(type, database, name), "objects"));
  if (objects.length === 0) return ofType(declared, catalog).map(({ ref: on }) => ({ on }));
  if (!isRoutine(type)) {
    const kind = type === "column" ? "table" : type;
    return objects.map((name) => exactly(ref(kind, database, schema, name), "objects"));
  }
  const routines = ofType(declared, catalog);
  return objects.map((text) => routineTarget(declared, text, routines));
}

/** As in ALL FUNCTIONS, an aggregate is a function and a procedure is not. */
function ofType({ type, database, schema }: PrivilegesDeclaration, catalog: Catalog): Securable[] {
  return (catalog.contents.get(ref("schema", database, schema).key) ?? []).filter(({ ref, isProcedure }) =>
    ref.kind === "routine"
      ? type === "routine" || type === (isProcedure ? "procedure" : "function")
      : ref.kind === type,
  );
}

function routineTarget(
  { database, schema }: PrivilegesDeclaration,
  text: string,
  routines: Securable[],
): Target {
  const { name, args } = parseSignature(text);
  const overloads = routines.map(({ ref }) => ref).filter(({ path }) => path[2] === name);
  const [found, another] = overloads.filter(
    ({ path }) => args === undefined || sameArguments(args, path[3] ?? ""),
  );
  if (found && !another) return { on: found };

  // Its key is that of no routine, so what was typed never reaches a statement.
  const on = {
    ...ref("routine", database, schema, name, ...(args === undefined ? [] : [args])),
    key: `?${text}`,
  };
  const choices = bulleted(overloads.map(objectSql));
  if (!found) return { on, obstacle: missingObject(on, "objects", choices && ` The server has:${choices}`) };
  const detail = `Give its argument types, as in ${name}(${found.path[3]}). It could be:${choices}`;
  return { on, obstacle: new Fault(`${objectSql(on)} is ambiguous`, detail, { at: ["objects"] }) };
}
