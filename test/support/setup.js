// Runs before each file of `npm test`. Most of those end within seconds, as the command does.
import { tuneOptimizer } from "#dist/cli/v8.js";

tuneOptimizer();
// Node reads these certificates at each start, which doubles the time of a short command. No test here uses the network.
delete process.env.NODE_EXTRA_CA_CERTS;
