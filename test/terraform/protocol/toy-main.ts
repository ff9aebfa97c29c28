import { serve } from "../../../src/terraform/protocol/serve.ts";
import { createToyProvider } from "./toy-provider.ts";

serve(createToyProvider);
