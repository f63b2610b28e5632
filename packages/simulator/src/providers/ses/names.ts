export const REGION = "eu-west-1";
export const ACCOUNT_ID = "111122223333";
export const CONFIGURATION_SET = "waybill";

export interface SesSettings {
  /** Without one, SES publishes no events. */
  ConfigurationSetName: string | undefined;
  ConfigurationOverrides: unknown;
  content: "Simple" | "Raw";
}
