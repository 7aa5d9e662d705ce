FROM python:3.13-slim

ENV PATH=/opt/flowviz/bin:$PATH

WORKDIR /src
COPY requirements.txt ./
RUN python -m venv /opt/flowviz \
    && pip install --no-cache-dir --no-deps --requirement requirements.txt

COPY pyproject.toml README.md LICENSE ./
COPY flowviz flowviz
COPY assets assets
RUN pip install --no-cache-dir --no-deps . \
    && pip check \
    && install -d -m 700 -o 10001 -g 10001 /data

# Matplotlib keeps its font cache under HOME.
ENV HOME=/tmp \
    FLOWVIZ_HOST=0.0.0.0 \
    FLOWVIZ_PORT=8050 \
    FLOWVIZ_DATA_DIR=/data

USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8050

HEALTHCHECK --interval=30s --timeout=10s --start-period=30s \
    CMD ["python", "-c", "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['FLOWVIZ_PORT'])); c.request('GET', '/health'); raise SystemExit(c.getresponse().status != 200)"]

CMD ["flowviz", "serve"]
