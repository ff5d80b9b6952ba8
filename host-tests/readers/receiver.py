"""Runs a command with the address of an OTLP/HTTP receiver as its last argument.

Each request is parsed strictly with OpenTelemetry's own definitions. Prints what they held as JSON.
"""

import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any

from google.protobuf import json_format
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest

records: list[dict[str, Any]] = []


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        assert (self.path, self.headers.get_content_type()) == ("/v1/logs", "application/json")
        body = self.rfile.read(int(self.headers["content-length"]))
        request = json_format.Parse(body, ExportLogsServiceRequest())
        for record in request.resource_logs[0].scope_logs[0].log_records:
            fields = {pair.key: pair.value.string_value for pair in record.body.kvlist_value.values}
            records.append({"event": record.event_name, "id": fields["id"], "label": fields.get("label")})
        self.send_response(200)
        self.end_headers()


server = HTTPServer(("127.0.0.1", 0), Receiver)
threading.Thread(target=server.serve_forever, daemon=True).start()
subprocess.run([*sys.argv[1:], f"http://127.0.0.1:{server.server_port}"], check=True, stdout=sys.stderr)
print(json.dumps(records))
