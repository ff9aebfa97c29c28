import { getOrCreate } from "../engine/collections.ts";

/** Asks once for each key, however many callers wait. A failure is not remembered. */
export function sharedLookUp<T, Key = string>(find: (key: Key) => Promise<T>): (key: Key) => Promise<T> {
  const found = new Map<Key, Promise<T>>();
  return (key) =>
    getOrCreate(found, key, () =>
      find(key).catch((error: unknown) => {
        found.delete(key);
        throw error;
      }),
    );
}
