declare module "*.css";
declare module "*/flow.js";
