import { bulleted, Fault } from "../../engine/fault.ts";
import { type Ref, ref } from "../../engine/model.ts";
import type { Catalog, Securable } from "./context.ts";
import type { ObjectType, PrivilegesDeclaration } from "./declaration.ts";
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
  if (objects.length === 0)
    return ofType(type, catalog.contents.get(ref("schema", database, schema).key)).map((on) => ({ on }));
  if (!isRoutine(type)) {
    const kind = type === "column" ? "table" : type;
    return objects.map((name) => exactly(ref(kind, database, schema, name), "objects"));
  }
  return objects.map((text) => routineTarget(declared, text, catalog));
}

/** As in ALL FUNCTIONS, an aggregate is a function and a procedure is not. */
function ofType(type: ObjectType, objects: readonly Securable[] = []): Ref[] {
  return objects
    .filter(({ ref, isProcedure }) =>
      ref.kind === "routine"
        ? type === "routine" || type === (isProcedure ? "procedure" : "function")
        : ref.kind === type,
    )
    .map(({ ref }) => ref);
}

function routineTarget(
  { type, database, schema }: PrivilegesDeclaration,
  text: string,
  catalog: Catalog,
): Target {
  const { name, args } = parseSignature(text);
  const overloads = ofType(type, catalog.overloads.get(ref("routine", database, schema, name).key));
  const exact = overloads.find(({ path }) => path[3] === args);
  if (exact) return { on: exact };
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
