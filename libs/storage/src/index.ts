export {
  closeDatabase,
  type Database,
  databasePath,
  openDatabase,
  raiseFormat,
  type Schema,
  syncDirectory,
} from "./database.ts";
export { openDisk, type SqliteDisk } from "./sqlite-disk.ts";
export { explain, StorageError } from "./storage-error.ts";
