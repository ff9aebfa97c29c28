/** Logins that the vendor's tools on this machine have made. */
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { Fault } from "../../../engine/fault.ts";
import { isLoopback } from "../../address.ts";
import { gistOf } from "../errors.ts";
import { ask, bearer, issued, type Method, unset, urlIn } from "./method.ts";

/** For a token whose issuer does not say how long it lasts. A refusal renews it sooner. */
const ASSUMED_LIFE_MS = 300_000;

export const databricksCli: Method = {
  tentative: true,
  lacks: () => [],
  open:
    ({ config, signal }) =>
    async () => {
      const { databricks_cli_path, profile, host, config_file } = config;
      const program = databricks_cli_path || "databricks";
      const env = { ...process.env, ...(config_file && { DATABRICKS_CONFIG_FILE: config_file }) };
      const which = profile ? ["--profile", profile] : ["--host", host];
      const { stdout } = await promisify(execFile)(program, ["auth", "token", ...which], {
        env,
        signal,
        timeout: 60_000,
      }).catch(({ code, stderr = "" }: { code?: string; stderr?: string }) => {
        signal.throwIfAborted();
        const found = code === "ENOENT" ? `${program} is not installed.` : gistOf(stderr);
        throw new Fault("The Databricks CLI gave no token", `${found} Run \`databricks auth login\`.`);
      });
      const token = issued("The Databricks CLI", stdout, "access_token");
      return bearer(token.access_token, Date.parse(String(token.expiry)) || Date.now() + ASSUMED_LIFE_MS);
    },
};

export const metadataService: Method = {
  family: "metadata-service",
  lacks: (config) => unset(config, "metadata_service_url"),
  open: (context) => async () => {
    const url = urlIn("metadata_service_url", context.config.metadata_service_url);
    if (!isLoopback(url.hostname))
      throw new Fault("metadata_service_url is not local", "It must be on 127.0.0.1.");
    const headers = { "x-databricks-metadata-version": "1", "x-databricks-host": context.config.host };
    const token = await ask(
      context,
      { method: "GET", url, headers, label: "The metadata service" },
      "access_token",
    );
    return bearer(token.access_token, Number(token.expires_on) * 1000 || Date.now() + ASSUMED_LIFE_MS);
  },
};
