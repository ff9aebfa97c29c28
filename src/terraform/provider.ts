import type { ProviderService } from "./protocol/service.ts";

export function createProvider(): ProviderService {
  return {
    schema: {},
    resources: {},
    validate: () => ({ diagnostics: [] }),
    configure: () => ({ diagnostics: [] }),
    stop() {},
    async close() {},
  };
}
