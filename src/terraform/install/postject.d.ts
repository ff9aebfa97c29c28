declare module "postject" {
  export function inject(
    executable: string,
    resourceName: string,
    data: Buffer,
    options: { readonly sentinelFuse: string },
  ): Promise<void>;
}
