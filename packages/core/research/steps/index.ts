// The steps of the research workflow. One whose work is stored does nothing.

export { challenge } from "./challenge.js";
export { compose } from "./compose.js";
export { investigate } from "./investigate.js";
export { plan } from "./plan.js";
export { publish } from "./publish.js";
