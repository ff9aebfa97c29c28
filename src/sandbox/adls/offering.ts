import type { Offering } from "../simulator.ts";
import { type AdlsLogin, adlsLogins, adlsSwitches, startAdls } from "./index.ts";

export const adls: Offering = {
  name: "adls",
  logins: adlsLogins,
  switches: adlsSwitches,
  vendorVariables:
    /^(ARM_|AZURE_|GRANTWISE_AZURE_|ACTIONS_ID_TOKEN_|SYSTEM_(OIDCREQUESTURI|ACCESSTOKEN)$|IDENTITY_|IMDS_|MSI_)/,
  start: ({ login, switches }) => startAdls({ login: login as AdlsLogin, switches }),
};
