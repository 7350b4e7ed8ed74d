import { describeDisk } from "@quorate/storage/testing/disk-conformance";
import { openDisk, Platter } from "./disk.ts";

describeDisk("the simulator's disk", () => {
  const platter = new Platter();
  const open = () => openDisk(platter, { perform: async (work) => work(), isFull: () => false });
  return { disk: open(), restart: async () => open() };
});
