/** Plays petoju/mysql: our own resource types, behind a provider block that has the vendor's flat arguments. */
import { mysqlSettings } from "../../src/platforms/mysql/settings.ts";
import { serve } from "../../src/terraform/protocol/serve.ts";
import { createProvider } from "../../src/terraform/provider.ts";
import { MYSQL_RESOURCES } from "../../src/terraform/resources/mysql/index.ts";

serve(() => {
  const provider = createProvider(MYSQL_RESOURCES);
  return {
    ...provider,
    schema: mysqlSettings,
    validate: () => ({ diagnostics: [] }),
    configure: (mysql) => provider.configure({ mysql }),
  };
});
