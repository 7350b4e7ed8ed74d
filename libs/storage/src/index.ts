export { closeDatabase, type Database, databasePath, openDatabase, type Schema, syncDirectory } from "./database.ts";
export { explain, StorageError } from "./storage-error.ts";
