//! An exported row as a log record, and records as the body of a request.

use serde_json::{Value, json};
use turnproof_core::log::millis;
use turnproof_core::text::digest;

use crate::commands::export::ExportRow;

/// One log record.
pub struct LogRecord<'a> {
    row: &'a ExportRow,
    /// The row's id.
    pub id: &'a str,
    /// A digest of the row. It changes when a stop gains a label or an outcome.
    pub version: String,
    /// Whether it follows an earlier record of the same row.
    pub is_update: bool,
}

impl<'a> LogRecord<'a> {
    /// The row's first record, and the update that would follow an older version of it.
    pub fn first_and_update(row: &'a ExportRow) -> [Self; 2] {
        let mut fields = json!(row);
        let id = match row {
            ExportRow::Stop(stop) => &stop.id,
            ExportRow::Machine(machine) => {
                // Its time is that of this run, and is no change in itself.
                fields["time"].take();
                &machine.id
            }
        };
        let version = digest(&[&fields.to_string()]);
        [false, true].map(|is_update| Self { row, id, version: version.clone(), is_update })
    }

    /// The same whenever this record is sent, so that a store can drop copies.
    pub fn uid(&self) -> String {
        if self.is_update { format!("{}.{}", self.id, self.version) } else { self.id.to_owned() }
    }

    fn json(&self) -> Value {
        let fields = json!(self.row);
        let [kind, time] = ["kind", "time"].map(|name| fields[name].as_str().unwrap_or_default());
        json!({
            "timeUnixNano": format!("{}000000", millis(time).unwrap_or_default().max(0)),
            "severityNumber": 9,
            "eventName": format!("turnproof.{kind}{}", if self.is_update { ".update" } else { "" }),
            "attributes": key_values(&json!({"log.record.uid": self.uid()})),
            "body": any_value(&fields),
        })
    }
}

/// An `ExportLogsServiceRequest`. `resource` is an object of attributes.
pub fn request(records: &[LogRecord], resource: &Value) -> String {
    let records: Value = records.iter().map(LogRecord::json).collect();
    let scope = json!({"scope": {"name": "turnproof"}, "logRecords": records});
    let resource = json!({"attributes": key_values(resource)});
    json!({"resourceLogs": [{"resource": resource, "scopeLogs": [scope]}]}).to_string()
}

fn any_value(value: &Value) -> Value {
    match value {
        Value::Null => json!({}),
        Value::Bool(flag) => json!({"boolValue": flag}),
        Value::Number(number) if number.is_f64() => json!({"doubleValue": number}),
        Value::Number(number) => json!({"intValue": number.to_string()}),
        Value::String(text) => json!({"stringValue": text}),
        Value::Array(values) => {
            json!({"arrayValue": {"values": values.iter().map(any_value).collect::<Value>()}})
        }
        Value::Object(_) => json!({"kvlistValue": {"values": key_values(value)}}),
    }
}

fn key_values(object: &Value) -> Value {
    let fields = object.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    fields.map(|(key, value)| json!({"key": key, "value": any_value(value)})).collect()
}
