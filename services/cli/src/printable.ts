export * from "@waybill/formats/printable";
