declare module "*.css";
declare module "*/flow.js";
declare module "*/colours.js";
declare module "*/run.js";
