import { serve } from "./protocol/serve.ts";
import { createProvider } from "./provider.ts";

serve(createProvider);
