// Installs what the emulator suite needs under node_modules, unless it is there: moto, cfn-lint and Lambda's Node.
import { fileURLToPath } from "node:url";
import { installLambdaNode } from "./lambda-node.js";
import { installVenv } from "./venv.js";

const path = (relative) => fileURLToPath(new URL(`../${relative}`, import.meta.url));

installVenv({
  home: path("node_modules/.emulator"),
  requirements: path("test/emulator/requirements.txt"),
  neededBy: "The emulator suite",
});
installLambdaNode();
