# Any Debian 12 or later will do.
ARG BASE=debian:bookworm-slim
FROM ${BASE}

# The libraries are those that the Graphviz in pygraphviz's wheel expects of the system.
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends macaulay2 python3-venv \
        libexpat1 libglib2.0-0 libx11-6 libxext6 libxrender1 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 dagiso

COPY . /tmp/source
RUN python3 -m venv /opt/dagiso \
    && /opt/dagiso/bin/pip install --no-cache-dir /tmp/source \
    && ln -s /opt/dagiso/bin/dagiso /usr/local/bin/dagiso \
    && rm -r /tmp/source

USER 1000
WORKDIR /home/dagiso
ENV LANG=C.UTF-8
ENTRYPOINT ["dagiso"]
CMD ["--help"]
