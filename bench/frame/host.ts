/** The far side of `Rig.apart`. A call without a name starts the service. */
interface Call {
  readonly id: number;
  readonly name?: string;
  readonly args: unknown[];
}

let service: Record<string, (...args: unknown[]) => unknown> = {};

async function answer({ name, args }: Call): Promise<unknown> {
  if (name) return service[name]?.(...args);
  const { serve } = await import(String(process.argv[2]));
  service = await serve(...args);
  return Object.keys(service);
}

process.on("disconnect", () => process.exit());
process.on("message", (call: Call) =>
  answer(call)
    .then((result) => process.send?.({ id: call.id, result }))
    .catch((error) => process.send?.({ id: call.id, error })),
);
