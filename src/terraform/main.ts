import { redactStandardError } from "../support/secrets.ts";
import { serve } from "./protocol/serve.ts";
import { createProvider } from "./provider.ts";

redactStandardError();
serve(createProvider);
