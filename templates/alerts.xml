<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <title>tftriage alerts</title>
  <id>{{ base }}/alerts</id>
  <link href="{{ base }}/alerts"/>
  <updated>{{ updated.to_rfc3339() }}</updated>
  <author><name>tftriage</name></author>
  {%- for alert in alerts %}
  <entry>
    <id>{{ base }}/alerts#{{ alert.id }}</id>
    <title>{{ alert.title() }}</title>
    <link href="{{ base }}{{ alert.path() }}"/>
    {%- if let Some(url) = alert.issue_url %}
    <link rel="related" href="{{ url }}"/>
    {%- endif %}
    <category term="{{ alert.kind }}"/>
    <updated>{{ alert.at.to_rfc3339() }}</updated>
  </entry>
  {%- endfor %}
</feed>
