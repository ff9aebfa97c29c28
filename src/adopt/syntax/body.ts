/** What `adopt` needs to know of a configuration file, whether it is written in HCL or in JSON. */
export interface Body {
  /** The names of its arguments and nested blocks, in the order written. */
  readonly names: readonly string[];
  attribute(name: string): Expression | undefined;
  /** JSON cannot tell a label from a nested object, so the caller says how many labels to expect. */
  blocks(type: string, labelCount?: number): readonly Block[];
}

export interface Block {
  readonly labels: readonly string[];
  readonly body: Body;
}

export interface Expression {
  /** As HCL. */
  readonly text: string;
  /** As HCL, where Terraform takes a bare name such as `mysql.replica`, which JSON puts in quotes. */
  readonly bare: string;
  /** Its value, if that is a plain literal. */
  readonly literal?: string | number | boolean | null;
  readonly items?: readonly Expression[];
  readonly entries?: ReadonlyMap<string, Expression>;
}

/** Terraform's rule for override files: an argument replaces its namesake, and a block all those of its type. */
export function overridden(base: Body, override: Body): Body {
  const dynamic = (body: Body): readonly Block[] => body.blocks("dynamic", 1);
  const replaced = new Set([...override.names, ...dynamic(override).map(({ labels }) => labels[0])]);
  return {
    names: [...new Set([...base.names, ...override.names])],
    attribute: (name) => override.attribute(name) ?? base.attribute(name),
    blocks: (type, labelCount) =>
      type === "dynamic"
        ? [...dynamic(base).filter(({ labels }) => !replaced.has(labels[0])), ...dynamic(override)]
        : (replaced.has(type) ? override : base).blocks(type, labelCount),
  };
}
