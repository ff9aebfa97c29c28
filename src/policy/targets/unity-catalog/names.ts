import { type Ref, ref } from "../../../engine/model.ts";
import {
  parseSecurable,
  SECURABLE_TYPES,
  type Securable,
  type SecurableType,
} from "../../../platforms/unity-catalog/securables.ts";

/** A workspace has one metastore, so a policy gives it no name. */
export function objectOf({ type, name }: Securable): Ref {
  if (type === "metastore") return ref(type);
  return SECURABLE_TYPES[type].parts ? ref(type, ...name.split(".")) : ref(type, name);
}

export function securableOf({ kind, path }: Ref, metastore: Securable): Securable {
  return kind === "metastore" ? metastore : parseSecurable(kind as SecurableType, path.join("."));
}

/** The object that a fact is on. */
export function objectOfFact({ kind, path: [name = ""] }: Ref): Ref {
  return objectOf({ type: kind as SecurableType, name });
}

/** Logins come in lower case. */
export function principalOf({ kind, path: [name = ""] }: Ref): string {
  return kind === "deleted" ? `${kind}:${name}` : name;
}
