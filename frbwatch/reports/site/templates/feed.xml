<?xml version="1.0" encoding="utf-8"?>
{% set lead = 'Simulated data: ' if simulated else '' %}
<feed xmlns="http://www.w3.org/2005/Atom">
<id>{{ urn(lead ~ 'feed') }}</id>
<title>{{ lead }}frbwatch news</title>
<author><name>frbwatch</name></author>
<link href="index.html"/>
<link rel="self" href="feed.xml"/>
<updated>{{ entries[0].updated.strftime('%Y-%m-%dT%H:%M:%SZ') if entries else '1970-01-01T00:00:00Z' }}</updated>
{% for entry in entries %}
<entry>
<id>{{ urn(lead ~ entry.key) }}</id>
<title>{{ lead }}{{ plain(entry.title) }}</title>
<updated>{{ entry.updated.strftime('%Y-%m-%dT%H:%M:%SZ') }}</updated>
<link href="{{ entry.path|urlencode }}"/>
{% for key in entry.told %}<category scheme="urn:frbwatch:told" term="{{ plain(key) }}"/>{% endfor +%}
<content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">{% for line in entry.lines %}<p>{{ plain(line) }}</p>{% endfor %}</div></content>
</entry>
{% endfor %}
</feed>
